/* An autotools project that has probes already, with its own option and rules. */
#pragma once

#include "adopt/options.h"
#include "adopt/project.h"

/* Both need the project's files and trace. */
bool own_probes_found(struct project *project, const struct adopt_options *options);
bool own_probes_plan(struct project *project, const struct adopt_options *options,
                     struct error *error);
