/*
 * SystemTap's preprocessor. Its first stage, here, expands the macros of
 * @define NAME(PARAMETER, ...) %( BODY %). The second is in tapset-conditions.h.
 */
#pragma once

#include "base/map.h"
#include "verify/tapset-lexer.h"

/* A zeroed value is empty. It points into the scripts that it came from. */
struct macros {
    struct map by_name;
    struct arena arena;
};

/*
 * Appends the expanded script to `out`, which then ends with a SCRIPT_END even after a failure, and
 * adds the script's macros to `own`. A macro that is in neither `own` nor `library` is left as it
 * is.
 *
 * `library` is NULL if the script is itself a library of macros, a .stpm file. It may then hold
 * nothing but definitions, and `own` may have those of other such files.
 */
bool script_expand(const char *text, size_t size, struct macros *own, const struct macros *library,
                   const char *arch, script_tokens *out, struct script_error *error);
void macros_free(struct macros *macros);
