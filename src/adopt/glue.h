/* Gives a Meson or CMake project probes, through the files that init puts in its sdtkit/. */
#pragma once

#include "adopt/options.h"
#include "adopt/project.h"

/* Plans all but the spec files, unless the project has probes of its own: then it sets `is_own`. */
bool glue_plan(struct project *project, const struct adopt_options *options, bool *is_own,
               struct error *error);
