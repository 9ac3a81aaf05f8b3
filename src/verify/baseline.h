/* Reads what `sdtkit list --format=json` wrote back into a set. */
#pragma once

#include "verify/set.h"

/* That of a baseline that names none. It compares with any as with itself. */
extern const struct arch unstated_arch;

/* Whether the path is a pipe, or a file that starts as JSON does. */
bool is_baseline(const char *path);
/* A failure goes to the set's findings. */
void baseline_load(struct set *set, const char *path);
