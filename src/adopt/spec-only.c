#include "adopt/spec-only.h"

bool spec_only_plan(struct project *project, const struct adopt_options *options,
                    struct error *error)
{
    (void)project;
    (void)options;
    return error_set(error, NULL,
                     "this directory has a spec file, but no project to add probes to");
}
