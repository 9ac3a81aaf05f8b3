/* `sdtkit init`: adds probes to the project in the current directory. */
#pragma once

#include "adopt/options.h"
#include "base/error.h"

/* A zeroed outcome is empty. */
struct adopt_outcome {
    struct buf report; /* what changed and what to do next; for a dry run, the diff */
    struct buf advice; /* notes; after a failure, what follows the error */
};

/* Changes nothing if it fails. */
bool adopt(const struct adopt_options *options, struct adopt_outcome *outcome, struct error *error);
