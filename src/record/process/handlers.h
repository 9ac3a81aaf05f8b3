/* Tells from a file's tables for unwinding whether code has handlers for exceptions. */
#pragma once

#include "scan/image.h"

/*
 * Whether the function at this address has a personality routine, which runs catch blocks and
 * destructors. Where the tables do not say, the answer is whether any function of the file has.
 */
bool function_has_handlers(const struct image *image, uint64_t address);
