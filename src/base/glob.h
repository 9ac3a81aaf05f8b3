/* Shell patterns, as options such as --probe and --allow-missing take them. */
#pragma once

#include <fnmatch.h>
#include <stdbool.h>

#include "base/vec.h"

static inline bool matches_any(const string_list *globs, const char *text)
{
    VEC_EACH (glob, globs)
        if (fnmatch(*glob, text, 0) == 0)
            return true;
    return false;
}
