/* Edits configure.ac and the Makefile.am files to match the wirings. */
#pragma once

#include "adopt/project.h"

/* Fails if the project already has an --enable-systemtap that is not ours. */
bool wire_check_for_own_option(struct project *project, struct error *error);
/* `macros` is the path of sdtkit.m4. */
bool wire_configure(struct project *project, const char *macros, struct error *error);
bool wire_makefiles(struct project *project, struct error *error);
/* Adds whole lines to configure.ac, just above its output. */
bool wire_add_lines(struct project *project, const char *lines, struct error *error);
/* Whether a Makefile.am says that a tool wrote it. */
bool wire_is_generated(const struct document *document);
