/* Moves a spec file that sdtkit 0.1.0 wired to today's form. */
#pragma once

#include "adopt/project.h"

/* Does nothing to any other spec. Fails, rather than lose an edit that was made to an old block. */
bool spec_upgrade(struct project *project, struct document *spec, struct error *error);
