/* The project's RPM spec files. */
#pragma once

#include "adopt/project.h"

/* Edits those that exist. If there is none and `create` is set, writes one. */
bool specs_plan(struct project *project, bool create, struct error *error);
/* Appends the paths of those that package this project. Each can then be opened without fail. */
bool specs_find(struct project *project, struct words *paths, struct error *error);
/* Adds a way out to an error about a spec that has none. Returns false. */
bool specs_give_hint(struct error *error);
/* The wired target whose package should have the tapset, or NULL. */
const struct target *specs_target(const struct project *project);

/* Other tools name their files .spec too. */
bool spec_is_rpm(const struct document *document);
/* Adds what the spec lacks, and upgrades what an earlier sdtkit added. */
bool spec_edit(struct project *project, struct document *spec, struct error *error);
bool spec_create(struct project *project, struct error *error);
