/* Room for our code in another process: regions that we have, and gaps where we could map more. */
#pragma once

#include "record/process/proc.h"
#include "runtime/protocol.h"

typedef VEC(struct region) region_list;

struct space_region {
    struct region region;
    uint8_t *used; /* a bit for each byte */
    size_t cursor;
    bool is_new; /* the agent has yet to map it */
};

struct space_write {
    uint64_t address;
    size_t offset; /* in `bytes` */
    size_t size;
};

/* Set the first members, and zero the rest. */
struct space {
    pid_t pid;
    const struct maps *maps;
    size_t new_allowed;
    bool can_move_heap; /* the program has not begun, so its heap is empty */

    VEC(struct space_region) regions;
    VEC(struct space_write) writes;
    struct buf bytes;
    uint64_t heap_start, heap_end;
};

void space_add_region(struct space *space, struct region region);
void space_mark_used(struct space *space, uint64_t address, size_t size);

/* `cutting_heap` accepts a place in the heap's way, if the heap can be moved beyond it. */
bool space_is_free(struct space *space, uint64_t address, size_t size, bool cutting_heap);
/* A free, aligned place within 1 GiB of the address, or 0. */
uint64_t space_find_near(struct space *space, uint64_t address, size_t size);
/* Takes a free place, and remembers what to write there. */
void space_put(struct space *space, uint64_t address, const void *bytes, size_t size);

/* Where the heap must start so that no new region is in its way, or 0 if it can stay. */
uint64_t space_heap_needed(const struct space *space);

bool space_write(struct space *space, int memory);
void space_free(struct space *space);
