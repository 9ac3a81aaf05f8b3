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
void command_add_each(struct command *command, const char *prefix, const string_list *values);
/* Adds a file's name so that it cannot be taken for an option. */
void command_add_path(struct command *command, const char *path);
/* Quotes and backslashes work as in a shell. Returns false if a quote is not closed. */
bool command_add_words(struct command *command, const char *text);
/* Adds the variable's words, or else `fallback` (or NULL). */
bool command_add_variable(struct command *command, const char *name, const char *fallback,
                          struct error *error);

/* `input` (or NULL) is its standard input; up to `limit` bytes of output are added to `output`. */
bool command_run(struct command *command, const char *place, const struct buf *input,
                 struct buf *output, size_t limit, struct error *error);
void command_free(struct command *command);
