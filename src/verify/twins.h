/*
 * Two releases are easily named together by one glob, and a probe in the old build of a file would
 * then hide its loss from the new build. set-file.h says what twins are.
 */
#pragma once

#include "verify/uses.h"

#define SEVERAL_BUILDS_HINT "several inputs ship this path; if this one is old, leave it out"

enum twin_filter {
    ANY_TWIN,
    DECLARING_TWIN, /* only a twin whose own note says that it must have the probe */
};

/*
 * If every file with a live site of the probe has a twin without one, returns such a twin.
 * Otherwise returns NULL. `arch` may be NULL for any processor.
 */
const struct set_file *twin_without(const struct use_list *probe, const struct arch *arch,
                                    enum twin_filter filter);
