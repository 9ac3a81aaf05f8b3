#include "record/agent/rings.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    REFUSALS_PER_SEARCH = 64,
};

static bool take(struct rings *rings, unsigned index, uint64_t end)
{
    const struct shared *shared = rings->shared;
    struct ring_reader *reader = &rings->readers[index];
    uint64_t offset = reader->tail & (shared->ring_size - 1), size = end - reader->tail;

    if (size > shared->ring_size || offset + size > shared->ring_size + RING_SPARE)
        return false;
    reader->tail = end;
    return !size || rings->consumer.events(rings->consumer.context, &reader->origin, &reader->time,
                                           ring_data(shared_ring(shared, index)) + offset, size);
}

static void drain(struct rings *rings, unsigned index, uint64_t least)
{
    struct ring *ring = shared_ring(rings->shared, index);
    struct ring_reader *reader = &rings->readers[index];
    uint64_t lost = __atomic_load_n(&ring->lost, __ATOMIC_RELAXED);
    uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);

    if (head - reader->tail < least)
        return;

    /* Times count from the event before, so nothing after a damaged event can be used. */
    bool has_wrapped = (head ^ reader->tail) >= rings->shared->ring_size;
    if (!reader->is_broken &&
        !((!has_wrapped || take(rings, index, ring->lap_end)) && take(rings, index, head))) {
        reader->is_broken = true;
        rings->broken_count++;
    }
    reader->tail = head;
    __atomic_store_n(&ring->tail, head, __ATOMIC_SEQ_CST);
    if (__atomic_exchange_n(&ring->is_waiting, 0, __ATOMIC_SEQ_CST))
        shared_wake(&ring->is_waiting);
    if (lost > reader->lost)
        rings->consumer.loss(rings->consumer.context, &reader->origin, lost - reader->lost);
    reader->lost = lost;
}

void rings_drain(struct rings *rings, bool all)
{
    for (unsigned i = 0; i < rings->used; i++)
        if (rings->readers[i].origin.tid)
            drain(rings, i, all ? 0 : rings->shared->ring_size / 8);
}

static bool is_dead(const struct trace_origin *origin)
{
    return syscall(SYS_tgkill, origin->pid, origin->tid, 0) != 0 && errno == ESRCH;
}

void rings_reclaim(struct rings *rings, pid_t replaced)
{
    for (unsigned i = 0; i < rings->used; i++) {
        struct ring_reader *reader = &rings->readers[i];

        if (reader->origin.tid &&
            (replaced ? reader->origin.pid == (uint32_t)replaced : is_dead(&reader->origin))) {
            drain(rings, i, 0);
            memset(shared_ring(rings->shared, i), 0, sizeof(struct ring));
            *reader = (struct ring_reader){0};
        }
    }
}

static unsigned first_free(const struct rings *rings)
{
    unsigned index = 0;

    while (index < rings->used && rings->readers[index].origin.tid)
        index++;
    return index;
}

int rings_assign(struct rings *rings, const struct trace_origin *origin)
{
    unsigned index = first_free(rings);

    if (index == rings->shared->ring_count && rings->refusals++ % REFUSALS_PER_SEARCH == 0) {
        rings_reclaim(rings, 0);
        index = first_free(rings);
    }
    if (index == rings->shared->ring_count)
        return -1;
    if (index == rings->used)
        rings->shared->control->rings_used = ++rings->used;
    rings->refusals = 0;
    rings->readers[index].origin = *origin;
    return (int)index;
}
