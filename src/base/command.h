/* Runs another program, with no shell. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* A zeroed command is empty. */
struct command {
    VEC(char *) words;
};

#define AUTO_COMMAND __attribute__((cleanup(command_free))) struct command

void command_add(struct command *command, const char *word);
/* Adds a word for each value, with `prefix` joined to it, as in -DNAME. */
void command_add_each(struct command *command, const char *prefix, const string_list *values);
/* Adds a file's name so that it cannot be taken for an option. */
void command_add_path(struct command *command, const char *path);
/* Quotes and backslashes work as in a shell. Returns false if a quote is not closed. */
bool command_add_words(struct command *command, const char *text);
/* Adds the words of an environment variable. If it has none, adds `fallback`, unless that is NULL.
 */
bool command_add_variable(struct command *command, const char *name, const char *fallback,
                          struct error *error);

/*
 * Runs the command, and appends what it prints to `output`. `input` is its standard input, or NULL
 * for ours. Fails if its status is not 0 or it prints more than `limit` bytes. Errors name `place`.
 */
bool command_run(struct command *command, const char *place, const struct buf *input,
                 struct buf *output, size_t limit, struct error *error);
void command_free(struct command *command);
