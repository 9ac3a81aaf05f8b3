/* The project's copies of sdtkit.m4, and of sdtkit.sh, the script that those macros run. */
#pragma once

#include "adopt/project.h"

/* Creates or refreshes the copy of the macros. `path` stays NULL if the project is to have none. */
bool macros_install(struct project *project, const char **path, struct error *error);
/* Whether autoconf will read the macros at this path, with configure.ac as it is. */
bool macros_are_read(struct project *project, const char *path);

/* Creates or refreshes another of our files, unless the project's is from a later sdtkit. */
bool macros_copy(struct project *project, const char *path, const char *text, const char *summary,
                 struct error *error);

/* The macros look for the script beside the first provider file. */
const char *macros_script_path(struct project *project);
bool macros_install_script(struct project *project, struct error *error);
