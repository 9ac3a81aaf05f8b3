/* Asks Meson or CMake what the project builds. */
#pragma once

#include "adopt/project.h"

/* Fills in the project's package, version and build, and appends the names of its options. */
bool survey(struct project *project, struct words *options, struct error *error);
