/* Decides which provider file goes with which targets, and writes it and what comes from it. */
#pragma once

#include "adopt/options.h"
#include "adopt/project.h"

/* Adds to the project's wirings what the options ask for, and creates the files that they lack. */
bool providers_plan(struct project *project, const struct adopt_options *options,
                    struct error *error);
