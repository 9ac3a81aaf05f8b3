/* What unwind.c needs to know about each processor's stubs. */
#pragma once

#include "runtime/areas.h"

#pragma GCC visibility push(hidden)

/* libgcc's struct dwarf_eh_bases. */
struct unwind_bases {
    uint64_t text, data, function;
};

/* The start of an entry in .eh_frame. */
struct frame_entry {
    uint32_t length; /* of what follows this member */
    uint32_t common; /* 0 in a CIE, which has no more of these members */
    int32_t start;   /* from this member */
    uint32_t size;
};

extern const char agent_frames[], agent_frames_end[]; /* the agent's own .eh_frame */

/*
 * Describes a stub as if it were a signal's frame, which had interrupted the program's own code at
 * the place where the stub leads. Returns NULL if it cannot. For a frame that has made a call,
 * libgcc asks about the call's last byte.
 */
const struct frame_entry *machine_describe_stub(uint64_t asked, struct unwind_bases *bases);

/* Up to eight bytes as a number, or 0 if they cannot be read. */
static inline uint64_t peek(int tid, uint64_t address, size_t size)
{
    uint64_t bytes = 0;

    return memory_read(tid, &bytes, address, size) == size ? bytes : 0;
}

#pragma GCC visibility pop
