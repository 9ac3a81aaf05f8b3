/* Reads and writes the lines of a Meson project that use sdtkit/meson.build. */
#pragma once

#include "adopt/project.h"

/* Gives each target the variable that holds it as its handle, and fills in the wirings. */
bool meson_read(struct project *project, struct error *error);
/* Edits the project to match the wirings. */
bool meson_wire(struct project *project, struct error *error);
