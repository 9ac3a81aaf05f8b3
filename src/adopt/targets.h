/* Chooses the programs and libraries that carry a provider's probes. */
#pragma once

#include "adopt/project.h"

/* Appends the paths of the named targets, or of the project's only target if none is named. */
bool targets_choose(struct project *project, const string_list *names, struct words *paths,
                    struct error *error);
/* Adds the installed targets in which the code of an uninstalled library among `paths` ends up. */
void targets_add_carriers(struct project *project, struct words *paths);
/* Tells the user of other installed targets that will have the probes but no tapset. */
void targets_note_others(struct project *project, const struct words *paths);

/* The target itself or, if it only gathers uninstalled libraries, the first that has sources. */
const struct target *target_with_sources(const struct project *project,
                                         const struct target *target);
/* The directory that has most of its sources. */
const char *target_directory(struct project *project, const struct target *target);
/* A source to suggest for the first probe, or NULL. */
const char *target_sample_source(struct project *project, const struct target *target);
