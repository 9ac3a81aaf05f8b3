/* A set of address ranges that only grows. Any thread may read it while one thread adds to it. */
#pragma once

#include "runtime/agent.h"

#pragma GCC visibility push(hidden)

enum {
    AREAS_IN_BLOCK = 255,
};

struct area {
    uint64_t start, end;
};

struct areas {
    struct area items[AREAS_IN_BLOCK];
    uint64_t count;
    struct areas *more;
};

extern struct areas stub_areas;    /* the pages that the agent has mapped for the recorder's code */
extern struct areas patched_areas; /* the program's own code that has, or once had, patches */

void areas_add(struct areas *areas, uint64_t start, uint64_t end);
bool areas_overlap(const struct areas *areas, uint64_t start, uint64_t end);

#pragma GCC visibility pop
