/* Reads and writes the lines of a CMake project that use sdtkit/sdtkit.cmake. */
#pragma once

#include "adopt/project.h"

/* Fills in the wirings. */
bool cmake_read(struct project *project, struct error *error);
/* Edits the project to match the wirings. */
bool cmake_wire(struct project *project, struct error *error);
