/* Runs the shell scripts through which init asks autoconf, git and diff. */
#pragma once

#include "adopt/text.h"
#include "base/error.h"

/* Appends what the script prints to `output`. Its diagnostics go to our standard error. */
bool script_run(const char *script, const struct words *arguments, const char *input,
                struct buf *output, struct error *error);
