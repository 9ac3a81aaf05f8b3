/* The project's RPM spec files. */
#pragma once

#include "adopt/project.h"

/* Edits those that exist. If there is none and `create` is set, writes one. */
bool specs_plan(struct project *project, bool create, struct error *error);

/* Other tools name their files .spec too. */
bool spec_is_rpm(const struct document *document);
/* Adds what the spec lacks, and upgrades what an earlier sdtkit added. */
bool spec_edit(struct project *project, struct document *spec, struct error *error);
bool spec_create(struct project *project, struct error *error);
