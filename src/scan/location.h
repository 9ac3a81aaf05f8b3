/* Where something was found. */
#pragma once

#include "base/buf.h"

struct location {
    const char *package; /* the package or tarball that holds the file, or NULL */
    const char *file;    /* in a package, its installed path; NULL for the package as a whole */
    const char *member;  /* of a static archive, or NULL */
    unsigned line;       /* or 0 */
    unsigned column;
};

/* "PACKAGE:FILE(MEMBER):LINE:COLUMN", less the parts that it lacks. */
NEVER_NULL char *location_label(const struct location *location, struct arena *arena);
struct location location_copy(const struct location *location, struct arena *arena);
