/* Reads what one ELF file says about its probes. binary-facts.h has the result. */
#pragma once

#include "base/error.h"
#include "scan/binary-facts.h"
#include "scan/image.h"
#include "scan/toolchain.h"

enum binary_result {
    BINARY_READ,       /* *binary is NULL if the file has nothing to do with probes */
    BINARY_DEBUG_FILE, /* separate debugging information, which repeats a binary's notes */
    BINARY_MALFORMED,
};

struct binary_options {
    bool thorough; /* also read the facts that only verify needs */
    /* With such a name, a file that has DWARF is a debug file even if it still has its code. */
    bool named_as_debug_file;
    const int *fd;            /* optional: the open file of which the bytes are a whole mapping */
    const struct arch **arch; /* optional: gets the file's processor, even if it has no probes */
};

/* The binary keeps no pointer into the bytes or the location. The error names no file. */
enum binary_result binary_read(char *bytes, size_t size, const struct location *location,
                               struct binary_options options, struct binary **binary,
                               struct error *error);
/*
 * Whether this is a valid ELF file that has nothing to do with probes and is no debug file. Only
 * the section table is read, which costs less than mapping the file.
 */
bool binary_is_plain(int fd, size_t size, struct binary_options options);
/* Whether the file has any of the sections that probes bring. */
bool binary_concerns_probes(const struct image *image);
