/*
 * A leaf is a program such as rm or cmp, which runs no code but its own and the C library's. If
 * neither has a probe to record, the recorder need not follow an exec of it at all.
 */
#pragma once

#include "scan/image.h"

/* Looks only at how the file is linked: the caller knows if it makes system calls of its own. */
bool program_is_leaf(const struct image *image);
