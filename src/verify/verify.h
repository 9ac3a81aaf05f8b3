/* Checks a set of files against their declarations, their tapsets and what tracers need. */
#pragma once

#include "findings/findings.h"
#include "verify/options.h"

void verify(const struct verify_options *options, struct findings *findings);
void verify_options_free(struct verify_options *options);
