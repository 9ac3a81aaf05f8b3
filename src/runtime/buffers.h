/* The writer's side of the rings: finding the calling thread's, and appending to it. */
#pragma once

#include "runtime/agent.h"
#include "trace/event.h"

#pragma GCC visibility push(hidden)

enum {
    THREAD_CACHE_BITS = 12,
};

/* The kernel zeroes this in the child of a fork, whose threads then get rings of their own. */
struct threads {
    _Alignas(AGENT_PAGE) uint64_t token; /* unique to this process, or 0 before its first hit */
    uint32_t tid_offset;
    struct ring *cache[1 << THREAD_CACHE_BITS];
    /* How many are in agent_syscall(). New calls count on one side, so the other can run empty. */
    _Alignas(64) uint32_t in_syscall[2];
    uint32_t open_side;
};

extern struct threads threads;

void buffers_attach(void);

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

/* Returns NULL if the thread has none yet. */
struct ring *buffers_find(int tid, bool is_nested);
/* Takes the ring that the recorder has handed out. */
void buffers_adopt(unsigned index, int tid, bool is_nested);

uint64_t buffers_now(void);

/* A signal handler that finds the ring held must use the thread's nested ring. */
static inline void ring_hold(struct ring *ring, const void *frame)
{
    __atomic_store_n(&ring->busy, (uintptr_t)frame, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void ring_release(struct ring *ring)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __atomic_store_n(&ring->busy, 0, __ATOMIC_RELAXED);
}

/* Waits for room. Returns false if the event was counted as lost, or the recorder is gone. */
bool ring_reserve(struct ring *ring, size_t size);

static inline uint8_t *ring_place(const struct ring *ring)
{
    return ring->data + (ring->head & agent.ring_mask);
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
