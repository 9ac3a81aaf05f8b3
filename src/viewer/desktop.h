/* Shows a file to a user who is at a desktop. */
#pragma once

#include "base/error.h"

/*
 * Starts xdg-open and does not wait, since it may last as long as the browser. Without a display,
 * or for what is not a regular file, it does nothing.
 */
bool desktop_open(const char *path, struct error *error);
