/* Reads a deb, which is an ar archive that keeps its files in a tarball named data.tar.*. */
#pragma once

#include "scan/package.h"

/* Returns false with the package's error set. */
bool deb_scan(struct package *package);
