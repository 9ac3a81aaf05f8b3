/* Reads files, trees and packages, and hands each file to a scanner. Nothing is written to disk. */
#pragma once

#include "scan/scanner.h"

void scan_path(struct scanner *scanner, const char *path);
/* Scans a staged install: a file's path within the directory is its installed path. */
void scan_root(struct scanner *scanner, const char *directory);
