/*
 * A sled is the run of nops that an idle libsdtkit tracepoint leaves in the code; see
 * doc/libsdtkit.md. It has a note, but is no site and never fires. A tracer's breakpoint on it
 * makes the program jump to the real site, which is out of line.
 */
#pragma once

#include "scan/arch.h"

enum {
    SLED_SIZE = 11, /* the bytes by which a sled is recognised */
    SLED_LEAD = 2,  /* of those, the ones before the byte that the note points at */
};

/* Whether the code, of which `size` bytes remain, starts with a sled. */
bool code_is_sled(const struct arch *arch, const unsigned char *code, size_t size);
