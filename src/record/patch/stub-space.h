/* Finds room for stubs in a process: in regions already mapped for them, or in unmapped gaps. */
#pragma once

#include "record/process/proc.h"
#include "runtime/protocol.h"

enum {
    STUB_ALIGNMENT = 16,
};

static inline size_t stub_size(size_t size)
{
    return (size + STUB_ALIGNMENT - 1) & -STUB_ALIGNMENT;
}

typedef VEC(struct region) region_list;

struct stub_space_region {
    struct region region;
    uint8_t *used; /* a bit for each byte */
    size_t cursor;
    bool is_new; /* the agent has yet to map it */
};

struct stub_space_write {
    uint64_t address;
    size_t offset; /* in `bytes` */
    size_t size;
};

/* Set the first members, and zero the rest. */
struct stub_space {
    pid_t pid;
    const struct maps *maps;
    size_t new_allowed;
    bool can_move_heap; /* the program has not begun, so its heap is empty */

    VEC(struct stub_space_region) regions;
    VEC(struct stub_space_write) writes;
    struct buf bytes;
    uint64_t heap_start, heap_end;
};

void stub_space_add_region(struct stub_space *space, struct region region);
void stub_space_mark_used(struct stub_space *space, uint64_t address, size_t size);

/* `cutting_heap` accepts a place in the heap's way, if the heap can be moved beyond it. */
bool stub_space_is_free(struct stub_space *space, uint64_t address, size_t size, bool cutting_heap);
/* A free, aligned place that a jump at the address can reach, or 0. */
uint64_t stub_space_find_near(struct stub_space *space, uint64_t address, size_t size);
/* Takes a free place, and remembers what to write there. */
void stub_space_put(struct stub_space *space, uint64_t address, const void *bytes, size_t size);

/* Where the heap must start so that no new region is in its way, or 0 if it can stay. */
uint64_t stub_space_heap_needed(const struct stub_space *space);

bool stub_space_write(struct stub_space *space, int memory);
void stub_space_free(struct stub_space *space);
