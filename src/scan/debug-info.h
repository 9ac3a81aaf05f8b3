/* Adds what DWARF says about a binary's sites: their source lines, and their arguments' variables.
 */
#pragma once

#include "scan/scanner.h"

/*
 * Fills in `source` and `variables` for the sites of a program or a shared library. DWARF comes
 * from the file, or else from /usr/lib/debug by its build-id. Absent or damaged DWARF is no
 * failure; the error is that libdw cannot be loaded or the file cannot be opened.
 */
bool debug_info_read(struct scanned_file *file, struct error *error);
