/* The variables of one Makefile.am and the fragments that it includes. */
#pragma once

#include "adopt/changes.h"

struct variable {
    const char *name;
    /* The values of all branches of a conditional at once, since any of them may be built. */
    struct buf value;
    bool is_assigned; /* somewhere with =, and not only with += */
    bool is_expanding;
};

/* A zeroed set with `changes` is empty. */
struct variables {
    struct changes *changes;
    const char *directory;
    VEC(struct variable *) all;
    struct map by_name;
    struct words other_lines; /* rules and substitutions, without recipes */
    bool whole_words_only;
    size_t work; /* bytes read and expanded so far */
};

bool variables_read(struct variables *variables, const char *makefile, struct error *error);
struct variable *variables_append(struct variables *variables, const char *name, const char *value);
/* Returns NULL if the variable is not set. */
struct variable *variables_find(const struct variables *variables, const char *name);
/* The words of the expanded value. References to variables that are not set stay as they are. */
struct words variables_expand(struct variables *variables, const char *name);
/* The same, as Automake reads a list of targets: a reference inside a word is left to make. */
struct words variables_expand_names(struct variables *variables, const char *name);
/* Fails if reading or expanding was cut short at a limit. */
bool variables_check_limits(const struct variables *variables, const char *makefile,
                            struct error *error);
void variables_free(struct variables *variables);

/* The name as it appears in variables: "libfoo_la" for "libfoo.la". */
NEVER_NULL char *canonical_name(struct arena *arena, const char *name);
