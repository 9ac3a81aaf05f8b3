#include "runtime/buffers.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

struct threads threads;

void buffers_attach(void)
{
    const struct control *control = agent.control;
    uint64_t size = control->ring_count * (control->ring_size + RING_SPARE);
    struct rlimit space = {0};

    /* Under a tight limit on address space, what the rings took the program would lack. */
    SYSCALL(getrlimit, RLIMIT_AS, &space);
    if (agent.ring_data || space.rlim_cur / 64 < size ||
        SYSCALL(madvise, &threads, sizeof threads, MADV_WIPEONFORK) < 0)
        return;

    long data = SYSCALL(shmat, control->ring_segment, NULL, 0);
    if (data < 0 && data > -AGENT_PAGE)
        return;
    SYSCALL(madvise, data, size, MADV_DONTDUMP);
    agent.ring_mask = control->ring_size - 1;
    agent.ring_data = (uint8_t *)data; // NOLINT(performance-no-int-to-ptr)
    agent.is_fast = control->uses_counter && control->has_thread_pointer && !agent.lacks_counter;
}

uint64_t buffers_now(void)
{
    struct timespec now = {0};

    if (agent.control->uses_counter)
        return machine_counter();
    SYSCALL(clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* Without a C library that we know, every hit asks the kernel who it is. */
static void cache(struct ring *ring)
{
    static const uint32_t offsets[] = {MACHINE_TID_OFFSETS};
    uint64_t thread = machine_thread_pointer();

    for (size_t i = 0; i < sizeof offsets / sizeof *offsets && !ring->key; i++) {
        uint32_t offset = 0;
        int32_t tid = 0;

        memory_read(ring->tid, &tid, thread + offsets[i], sizeof tid);
        if (tid == ring->tid &&
            (__atomic_compare_exchange_n(&threads.tid_offset, &offset, offsets[i], false,
                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
             offset == offsets[i]))
            ring->key = thread ^ threads.token;
    }
    if (ring->key)
        *buffers_cache_slot(thread) = ring;
}

struct ring *buffers_find(int tid, bool is_nested)
{
    struct control *control = agent.control;
    uint64_t token = __atomic_load_n(&threads.token, __ATOMIC_RELAXED);

    for (uint32_t i = 0; token && i < control->rings_used; i++) {
        struct ring *ring = &control->rings[i];

        if (__atomic_load_n(&ring->tid, __ATOMIC_RELAXED) == tid && ring->token == token &&
            ring->is_nested == is_nested) {
            if (ring->key)
                *buffers_cache_slot(ring->key ^ threads.token) = ring;
            return ring;
        }
    }
    return NULL;
}

void buffers_adopt(unsigned index, int tid, bool is_nested)
{
    struct control *control = agent.control;
    struct ring *ring = &control->rings[index];
    uint64_t none = 0, ticket = __atomic_add_fetch(&control->tickets, 1, __ATOMIC_RELAXED);

    __atomic_compare_exchange_n(&threads.token, &none, ticket * UINT64_C(0xd1342543de82ef95), false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    ring->data = agent.ring_data + index * (agent.ring_mask + 1 + RING_SPARE);
    ring->is_nested = is_nested;
    ring->token = __atomic_load_n(&threads.token, __ATOMIC_RELAXED);
    __atomic_store_n(&ring->tid, tid, __ATOMIC_RELAXED);
    if (!is_nested && control->has_thread_pointer)
        cache(ring);
}

static uint64_t room(const struct ring *ring)
{
    return __atomic_load_n(&ring->tail, __ATOMIC_SEQ_CST) + agent.ring_mask + 1 - ring->head;
}

bool ring_reserve(struct ring *ring, size_t size)
{
    const struct control *control = agent.control;

    while (control_is_open(control)) {
        if (room(ring) >= size)
            return true;
        if (control->discard) {
            __atomic_store_n(&ring->lost, ring->lost + 1, __ATOMIC_RELAXED);
            break;
        }
        __atomic_store_n(&ring->is_waiting, 1, __ATOMIC_SEQ_CST);
        recorder_wake();
        if (room(ring) < size)
            recorder_wait(&ring->is_waiting, 1);
    }
    return false;
}

/* The recorder is woken at each quarter of the ring, and plain events never cross one. */
void ring_commit(struct ring *ring, size_t size, uint64_t time)
{
    uint64_t quarter_mask = agent.ring_mask >> 2, head = ring->head + size;
    uint64_t changed = ring->head ^ head, next_quarter = (head | quarter_mask) + 1;

    ring->limit = 0;
    if (changed > agent.ring_mask)
        ring->lap_end = head;
    ring_commit_plain(ring, size, time);
    if (changed > quarter_mask)
        recorder_wake();

    uint64_t full = head + room(ring);
    ring->limit = (full < next_quarter ? full : next_quarter) - CAPTURE_MAX_PLAIN_SIZE;
}
