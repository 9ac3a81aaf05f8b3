/* Sees to it that git does not ignore the files that init creates. */
#pragma once

#include "adopt/project.h"

/* Whether git would ignore a new file at `path`; false if it cannot tell. */
bool gitignore_matches(struct project *project, const char *path);
/* Adds exceptions to .gitignore files, if git would ignore `path`. */
bool gitignore_keep(struct project *project, const char *path, struct error *error);
/* Adds a rule for a generated file that is not to be committed, unless git ignores it already. */
bool gitignore_ignore(struct project *project, const char *path, struct error *error);
