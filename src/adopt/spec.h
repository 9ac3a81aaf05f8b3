/* The project's RPM spec files. */
#pragma once

#include "adopt/project.h"

/* Edits those that exist. If there is none and `create` is set, writes one. */
bool specs_plan(struct project *project, bool create, struct error *error);

/* Other tools name their files .spec too. */
bool spec_is_rpm(const struct document *document);
/* For specs_plan(). `providers` is the value of the spec's sdt_providers. */
bool spec_edit(struct project *project, struct document *spec, const char *providers,
               struct error *error);
bool spec_create(struct project *project, const char *providers, struct error *error);
/* For `sdtkit verify`, which must read each provider file as make does. */
void spec_add_gen_flags(struct project *project, struct document *spec);
