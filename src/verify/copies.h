/*
 * Tells which files are builds of the same code, so that the probes of one build cannot hide their
 * loss from another. All that there is to go by is names and places. Libraries with one name and
 * major version are copies. Programs with one name are copies only if their processors differ or
 * one is among tests, because a launcher often has the name of the program that it starts.
 */
#pragma once

#include "verify/set-file.h"

/* A zeroed value is empty. */
struct copies {
    struct map namesakes; /* by file name */
    struct map bare;      /* by processor and file name */
    struct arena arena;
};

/* Also sets `spare` in each file. */
void copies_index(struct copies *copies, struct set_file *const *files, size_t count);
void copies_free(struct copies *copies);

bool path_is_among_tests(const char *path);
/* Whether it is code that was built with no site of its own, as opposed to stripped of them. */
bool file_is_bare(const struct set_file *file);

/* Returns a copy of a bare file that does have probes, or NULL. */
const struct set_file *copies_find_with_probes(const struct copies *copies,
                                               const struct set_file *bare);
/* Returns a bare file for `arch` with the name of `file`, which may be in another set; or NULL. */
const struct set_file *copies_find_bare(const struct copies *copies, const struct set_file *file,
                                        const struct arch *arch);
