/* Words, lists and paths, as every part of `sdtkit init` needs them. */
#pragma once

#include <stdbool.h>

#include "base/text.h"
#include "base/vec.h"

/* A pattern is a POSIX extended regular expression, written as a string literal. */
bool text_matches(const char *text, const char *pattern);
/* The text of the pattern's first group, or NULL. */
char *text_capture(struct arena *arena, const char *text, const char *pattern);

bool text_is_blank(const char *text);
NEVER_NULL char *text_replace(struct arena *arena, const char *text, const char *old,
                              const char *replacement);

/* A list that lives in an arena. A zeroed one is empty. */
struct words {
    const char **items;
    size_t count;
    size_t capacity;
};

void words_push(struct arena *arena, struct words *words, const char *word);
/* Pushes the word unless the list has it. */
void words_add(struct arena *arena, struct words *words, const char *word);
bool words_contain(const struct words *words, const char *word);
/* Splits at white space. */
struct words words_split(struct arena *arena, const char *text);
NEVER_NULL char *words_join(struct arena *arena, const struct words *words, const char *separator);

/* Paths start at the project's top directory, which is itself "". */

/* Resolves "." and ".."; returns NULL if `name` is absolute or leaves the project. */
char *path_join(struct arena *arena, const char *directory, const char *name);
NEVER_NULL char *path_directory(struct arena *arena, const char *path);
const char *path_base(const char *path);
/* The path without its last extension. */
NEVER_NULL char *path_stem(struct arena *arena, const char *path);
bool path_exists(const char *path);
/* A submodule's files are not the project's to commit. */
bool path_is_in_submodule(struct arena *arena, const char *path);
/* Whether m4, make, the shell and rpm all take the path literally. */
bool path_is_plain(const char *path);
