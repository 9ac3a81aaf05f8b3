/* Reads the binaries in a file of code, which is an ELF file or a static archive. */
#pragma once

#include "scan/binary.h"
#include "scan/format.h"
#include "scan/scanner.h"

/* The options that suit this file. They point into it, to set its processor. */
struct binary_options contents_options(struct scanned_file *file, bool thorough);
/* Sets the file's kind and binaries. The error names no file. */
bool contents_read_code(struct scanned_file *file, char *bytes, size_t size,
                        struct binary_options options, struct error *error);
/* Fails if `count` is more than MAX_PROBE_ENTRIES. */
bool contents_check_entries(size_t count, struct error *error);
