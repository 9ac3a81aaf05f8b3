/* Where something was found. */
#pragma once

#include <stdbool.h>

#include "base/buf.h"
#include "base/vec.h"

struct location {
    const char *package; /* the package or tarball that holds the file, or NULL */
    const char *file;    /* in a package, its installed path; NULL for the package as a whole */
    const char *member;  /* of a static archive, or NULL */
    unsigned line;       /* or 0 */
    unsigned column;
};

/* "PACKAGE:FILE(MEMBER):LINE:COLUMN", without the parts that are NULL or 0. */
NEVER_NULL char *location_label(const struct location *location, struct arena *arena);
struct location location_copy(const struct location *location, struct arena *arena);
/* Whether one of the globs matches the file or its package, as for --exclude. */
bool location_matches_any(const struct location *location, const string_list *globs);
