/* Reads an RPM. */
#pragma once

#include "scan/package.h"

/* Returns false with the package's error set. */
bool rpm_scan(struct package *package);
