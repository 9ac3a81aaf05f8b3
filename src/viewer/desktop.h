/* Opens a file in the user's web browser. */
#pragma once

#include "base/error.h"

/*
 * Starts xdg-open and does not wait for it, since it may run until the browser exits. Does nothing
 * if there is no display, or if the path is not a regular file.
 */
bool desktop_open(const char *path, struct error *error);
