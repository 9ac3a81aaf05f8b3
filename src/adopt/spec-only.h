/* Edits the specs of a package whose probes are upstream's own, and leaves its sources alone. */
#pragma once

#include "adopt/options.h"
#include "adopt/project.h"

/* Uses sdtkit's RPM macros. A target is an installed path, for which the spec writes a tapset. */
bool spec_only_plan(struct project *project, const struct adopt_options *options,
                    struct error *error);
/* For a project whose own build has been given the tapset of its one wiring. */
bool spec_only_follow_wiring(struct project *project, const char *option, struct error *error);
/* Fills in a wiring's source and flags. The source stays NULL if `files` have no provider file. */
bool spec_only_choose_source(struct project *project, const struct adopt_options *options,
                             const struct words *files, struct wiring *wiring, struct error *error);
