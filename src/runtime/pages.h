/*
 * The pages that a hit may read without a system call. Such a read must never fault, so a page has
 * to pass three tests:
 *
 * 1. The agent will hear when it goes: it came from the C library or the loader, which mappings.c
 *    watches. No other process can truncate it, and it has no protection key.
 * 2. A system call has read it, since its mapping last changed.
 * 3. That still holds at the instant of the read. The check and the read are in one restartable
 *    sequence (rseq), which the kernel abandons if the thread is preempted or takes a signal, or if
 *    a thread that is about to change a mapping asks it to.
 *
 * The states are kept in a tree like the processor's page table. An entry is either the state of
 * all the pages that it spans, or the number of a node that divides them. Nodes are never freed.
 */
#pragma once

#include "runtime/buffers.h"

#pragma GCC visibility push(hidden)

enum page_state {
    PAGE_READABLE = 1,    /* the assembly knows this bit */
    PAGE_MAPPED = 2,      /* from the C library's mmap() or brk(), or on the first stack */
    PAGE_LOADED = 4,      /* in a segment of the program or a library */
    PAGE_EXCLUDED = 8,    /* never to be read directly, whatever else is set */
    PAGE_TICKET = 0x7ff0, /* names the hit that is testing the page */
    PAGE_NODE = 0x8000,   /* the entry has a node's number above PAGE_READABLE, and no state */
};

enum {
    PAGE_BITS = 12,
    NODE_BITS = 9,
    NODE_ENTRIES = 1 << NODE_BITS,
    ROOT_SHIFT = PAGE_BITS + 3 * NODE_BITS,
    MAX_NODES = 1024, /* a node of the last level spans 2 MB */
};

/* From <linux/membarrier.h> of Linux 5.10. */
enum {
    MEMBARRIER_RESTART_SEQUENCES = 1 << 7,
    MEMBARRIER_REGISTER_SEQUENCES = 1 << 8,
};

#define PAGES_END (UINT64_C(1) << (ROOT_SHIFT + NODE_BITS))

extern uint16_t page_nodes[MAX_NODES][NODE_ENTRIES]; /* the first is the root */

static inline uint16_t *page_node(unsigned entry)
{
    return page_nodes[(entry - PAGE_NODE) >> 1];
}

/* Returns the entry that has the state of an address below PAGES_END. */
static inline const uint16_t *pages_find(uint64_t address)
{
    const uint16_t *entry = &page_nodes[0][address >> ROOT_SHIFT];

#pragma GCC unroll 3
    for (int shift = ROOT_SHIFT - NODE_BITS; shift >= PAGE_BITS; shift -= NODE_BITS) {
        unsigned value = __atomic_load_n(entry, __ATOMIC_ACQUIRE);

        if (__builtin_expect(!(value & PAGE_NODE), 0))
            break;
        entry = &page_node(value)[address >> shift & (NODE_ENTRIES - 1)];
    }
    return entry;
}

struct copied_words {
    uint64_t size; /* in bytes; 0 if the page is not readable, or the sequence was abandoned */
    uint64_t last; /* the last word */
};

/*
 * The restartable sequence, in assembly. If `state` is readable, it copies words of 8 bytes, and
 * stops after one that has a NUL or once it has at least `size` bytes. `sequence` is the thread's
 * rseq.rseq_cs.
 */
struct copied_words machine_copy_words(void *to, uint64_t from, uint64_t size,
                                       const uint16_t *state, uint64_t *sequence);

/* Takes the address of the C library's __rseq_offset. Without this call no page is readable. */
void pages_enable(uint64_t rseq_offset);
bool pages_are_enabled(void);
/* No page is readable from now on. */
void pages_disable(void);

/*
 * Reads within one page like memory_read(), for the thread that holds `ring`. If it can, it lets
 * later hits read the page directly.
 */
size_t pages_read(struct ring *ring, void *to, uint64_t from, size_t size);

/* Keeps the bits `kept` of each page's state, and adds `added`. */
void pages_update(uint64_t start, uint64_t size, unsigned kept, unsigned added);

/*
 * These go around a call that may make pages unreadable. In between, pages_withdraw() updates them
 * as pages_update() does, and waits until no hit is reading them. It returns the bits that any of
 * them had.
 */
void pages_begin_change(void);
unsigned pages_withdraw(uint64_t start, uint64_t size, unsigned kept, unsigned added);
void pages_end_change(void);

#pragma GCC visibility pop
