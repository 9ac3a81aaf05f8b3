#include "adopt/own-probes.h"

bool own_probes_found(struct project *project, const struct adopt_options *options)
{
    (void)project;
    return options->own_option != NULL;
}

bool own_probes_plan(struct project *project, const struct adopt_options *options,
                     struct error *error)
{
    return error_set(error, project->trace.configure, "init cannot use its option '%s'",
                     options->own_option);
}
