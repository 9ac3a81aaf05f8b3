/* Finds places in a spec file. A place is a line's index; the count of lines means the end, or
 * none. */
#pragma once

#include "adopt/automake.h"

/* The next line from `index` on that starts a section. */
size_t spec_next_section(const struct document *spec, size_t index);
/* Where the section with the line `index` ends, before what only leads in to the next. */
size_t spec_section_end(const struct document *spec, size_t index);
/* How many conditionals are open just before the line. */
int spec_depth(const struct document *spec, size_t index);
/* The %files line of the package that ships the target, which may be NULL; else the main one's. */
size_t spec_files_for(const struct document *spec, const struct target *target);
