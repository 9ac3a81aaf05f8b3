/* Finds places in a spec file. A place is a line's index; the count of lines means the end, or
 * none. */
#pragma once

#include "adopt/automake.h"

/* Patterns of lines: a tag of the preamble, and the two forms of our check. */
#define SPEC_TAG                                                                                   \
    "^\\s*((Build)?Requires|Provides|Obsoletes|Conflicts|Source[0-9]*|Patch[0-9]*|Name|Version|"   \
    "Release|Summary|License|U[Rr][Ll]|Build(System|Option))(\\(\\w+\\))?\\s*:"
#define SPEC_SCRIPT_CHECK "^[^#]*sdtkit\\.sh check "
#define SPEC_MACRO_CHECK "^%sdt_check"

bool spec_starts_section(const char *line);
/* The next line from `index` on that starts a section. */
size_t spec_next_section(const struct document *spec, size_t index);
/* Where the section with the line `index` ends, before what only leads in to the next. */
size_t spec_section_end(const struct document *spec, size_t index);
/* How many conditionals are open just before the line. */
int spec_depth(const struct document *spec, size_t index);
/* The first place below the line at `index` that no condition or macro's body includes. */
size_t spec_condition_end(const struct document *spec, size_t index);
/* Whether the condition that opens at `index` has no other branch and only one section's header. */
bool spec_condition_holds_one_section(const struct document *spec, size_t index);
/* The %files line of the package that ships the target, which may be NULL; else the main one's. */
size_t spec_files_for(const struct document *spec, const struct target *target);
