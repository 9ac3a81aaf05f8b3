/* Reads a tar archive, compressed or not. */
#pragma once

#include "scan/package.h"

/* The archive is this range of the package's file. Returns false with the package's error set. */
bool tar_scan(struct package *package, uint64_t offset, uint64_t size);
