/*
 * The writer's side of the rings: finding one of the calling thread's, and appending to it.
 *
 * A hit holds its ring while it writes. A signal handler may interrupt it, and may then fire
 * probes, jump away for good, or fork. So nothing ever waits for a held ring: the next hit takes
 * another of the thread's rings, which is just as fast. The child of a fork gets private memory in
 * place of the forking thread's rings, so a hit that returns in the child too commits nothing
 * there.
 */
#pragma once

#include "runtime/agent.h"
#include "trace/event.h"

#pragma GCC visibility push(hidden)

enum {
    THREAD_CACHE_BITS = 12,
    MAX_RINGS_OF_THREAD = 4,
};

/* The kernel zeroes this in the child of a fork, whose threads then get rings of their own. */
struct threads {
    _Alignas(LARGEST_PAGE) uint64_t token; /* unique to this process, or 0 before its first hit */
    int32_t tid_offset; /* from a thread pointer to where the C library keeps the id, or 0 */
    struct ring *cache[1 << THREAD_CACHE_BITS];
    /*
     * How many threads are in agent_syscall(). New calls use the counter `open_side`, so that a
     * thread can wait for the other counter to reach zero.
     */
    _Alignas(64) uint32_t in_syscall[2];
    uint32_t open_side;
    uint32_t changes; /* how many threads are changing mappings; see pages.h */
    uint32_t entered; /* how many are between agent_enter() and agent_leave() */
    int32_t pauser;   /* the thread that has called agent_pause(), or 0 */
};

extern struct threads threads;

/* Makes it possible to map rings. */
void buffers_attach(void);
/* Maps every ring now, because a new seccomp filter will forbid the calls that map one later. */
void buffers_map_all(void);
/* Unmaps the rings. No thread may be using one. */
void buffers_detach(void);

/* These are the steps of a move to another control block's rings. */
/* Returns NULL if it has no rings, or they cannot be mapped. */
uint8_t *buffers_map_anchor(const struct control *control);
void buffers_unmap_anchor(uint8_t *anchor);
/* Lets other threads finish their events, and unmaps the rings. Later hits are requests. */
void buffers_give_up(void);
/* Takes rings from the anchor, which may be NULL, from now on. */
void buffers_restart(uint8_t *anchor);

/* Called in a forked child: replaces the rings of the thread `parent_tid` with private memory. */
void buffers_leave_to_parent(int parent_tid);

static inline struct ring **buffers_cache_slot(uint64_t thread)
{
    return &threads.cache[thread * UINT64_C(0x9e3779b97f4a7c15) >> (64 - THREAD_CACHE_BITS)];
}

/* A new thread often gets the thread pointer of a dead one, so its id is compared too. */
static inline struct ring *buffers_cached(void)
{
    uint64_t thread = machine_thread_pointer();
    struct ring *ring = *buffers_cache_slot(thread);

    if (ring && ring->key == (thread ^ threads.token) &&
        ring->tid == *(const int32_t *)(uintptr_t)(thread + threads.tid_offset)) // NOLINT(perf*)
        return ring;
    return NULL;
}

/* The calling thread's next hits will use this ring of its own. */
void buffers_prefer(struct ring *ring);
/* Another task is about to use the calling thread's thread pointer: for good, or while it waits. */
void buffers_share_thread_pointer(bool is_for_good);

/* Returns NULL unless a thread of this process has the ring. */
struct ring *buffers_own_ring(unsigned index);
/* Fills in the thread's rings, and returns how many it has. */
unsigned buffers_list(int tid, struct ring *rings[MAX_RINGS_OF_THREAD]);
/* Returns a ring of the thread that no hit holds, or NULL. */
struct ring *buffers_find(int tid);
/* Whether the thread should ask the recorder for a ring. */
bool buffers_are_lacking(int tid);
/* Takes the ring that the recorder has handed out. Returns NULL if it cannot be mapped. */
struct ring *buffers_adopt(unsigned index, int tid);

uint64_t buffers_now(void);

static inline void ring_hold(struct ring *ring, const void *frame)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __atomic_store_n(&ring->holder, (uintptr_t)frame, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void ring_release(struct ring *ring)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __atomic_store_n(&ring->holder, 0, __ATOMIC_RELAXED);
}

/* Waits for room. Returns false if the event was counted as lost, or the recorder is gone. */
bool ring_reserve(struct ring *ring, size_t size);

static inline uint8_t *ring_place(struct ring *ring)
{
    return ring_data(ring) + (ring->head & agent.ring_mask);
}

/* For an event that starts before the ring's limit and is no larger than a plain one. */
static inline void ring_commit_plain(struct ring *ring, size_t size, uint64_t time)
{
    __atomic_store_n(&ring->head, ring->head + size, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    ring->previous = time;
}

void ring_commit(struct ring *ring, size_t size, uint64_t time);

#pragma GCC visibility pop
