/* Walks a directory in the order of its names, without following links. */
#pragma once

#include "scan/scanner.h"

/* With `is_root`, a file's path within the directory is its installed path. */
void tree_scan(struct scanner *scanner, const char *directory, bool is_root);
