/* Adds what DWARF says about a binary's sites: their source lines, and their arguments' variables.
 */
#pragma once

#include "scan/binary-facts.h"

/*
 * Fills in the source lines and `variables` of the sites of a program or a shared library. The file
 * is at `path` or, if that is NULL, in `bytes`. DWARF comes from the file, or else from
 * /usr/lib/debug by its build-id. Absent or damaged DWARF is no failure; the error is that libdw
 * cannot be loaded or the file cannot be opened.
 */
bool debug_info_read(struct binary *binary, const char *path, char *bytes, size_t size,
                     struct error *error);
