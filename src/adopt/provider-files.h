/* A wiring's provider file, and the header and tapset template that are generated from it. */
#pragma once

#include "adopt/project.h"

NEVER_NULL const char *wiring_template(struct arena *arena, const struct wiring *wiring);
/* Whether the file is absent, or is one that sdtkit generated. */
bool provider_files_may_write(struct project *project, const char *path);

/* Those of the files that declare a provider, apart from tests and examples. */
struct words provider_files_find(struct project *project, const struct words *files);

/* Fills in the wiring's providers and example from its provider file, which must exist. */
bool provider_files_read(struct project *project, struct wiring *wiring, struct error *error);
/* The same, and creates the files that are missing. A new provider file declares `provider`. */
bool provider_files_create(struct project *project, struct wiring *wiring, const char *provider,
                           struct error *error);
/* The same for a provider file that exists, and whose header the project generates itself. */
bool provider_files_create_tapset(struct project *project, struct wiring *wiring,
                                  struct error *error);
