/* The declarations that binaries imply, for projects that have no provider file. */
#pragma once

#include "provider/model.h"

/*
 * Fills an empty model with the probes in a binary, a directory or a package, sorted by name. Which
 * files and sites count is as in a set. It is an error if there are none.
 */
bool model_load_implied(struct model *model, const char *path, struct error *error);
