/* A directory that has a spec file and no sources, as a distribution keeps. */
#pragma once

#include "adopt/options.h"
#include "adopt/project.h"

bool spec_only_plan(struct project *project, const struct adopt_options *options,
                    struct error *error);
