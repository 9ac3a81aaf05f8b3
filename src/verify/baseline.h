/* Reads what `sdtkit list --format=json` wrote back into a set. */
#pragma once

#include "verify/set.h"

/* The processor of a site whose "arch" is missing or unknown. diff takes it to match any other. */
extern const struct arch unstated_arch;

/* Whether the path is a pipe, or a file that starts as JSON does. */
bool is_baseline(const char *path);
/* A failure is added to the set's findings. */
void baseline_load(struct set *set, const char *path);
