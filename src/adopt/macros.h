/* The project's copy of sdtkit.m4. */
#pragma once

#include "adopt/project.h"

/* Creates or refreshes the copy. Returns its path, or NULL on an error. */
const char *macros_install(struct project *project, struct error *error);
/* Whether aclocal or configure.ac already reads the file at `path`. */
bool macros_are_read(struct project *project, const char *path);
