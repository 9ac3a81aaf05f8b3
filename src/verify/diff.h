/* Checks that scripts written for one release's probes still work with the next release. */
#pragma once

#include "verify/set.h"

/*
 * Each side is anything that a set can hold, a baseline, or a provider file, which is read with
 * `load`. `allow_missing` has globs.
 */
void diff(const char *old_path, const char *new_path, const struct load_options *load,
          const string_list *allow_missing, struct findings *findings);

/*
 * The same for a new side that is already read and indexed. Its findings get the results, and its
 * exclusions apply to the old side too. `whole_set` is the location for a removed probe, or NULL.
 */
void diff_with_set(const char *old_path, const struct load_options *load, const struct set *new,
                   const struct location *whole_set, const string_list *allow_missing);
