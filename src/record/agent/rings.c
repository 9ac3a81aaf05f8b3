#include "record/agent/rings.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/buf.h"
#include "record/process/proc.h"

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
    if (!size)
        return true;

    /*
     * The program could change shared memory between the check of an event and its use. The copy's
     * memory is kept, since fresh pages would cost more than the copying.
     */
    static struct buf copy;
    buf_truncate(&copy, 0);
    buf_append(&copy, ring_data(shared_ring(shared, index)) + offset, size);
    return rings->consumer.events(rings->consumer.context, &reader->origin, &reader->time,
                                  (const uint8_t *)copy.data, size);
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

/* Finds the rings that threads have taken without a request. */
static void notice_claims(struct rings *rings)
{
    const struct control *control = rings->shared->control;
    unsigned used = __atomic_load_n(&control->rings_used, __ATOMIC_SEQ_CST);

    if (used > rings->used && used <= rings->shared->ring_count)
        rings->used = used;
    for (unsigned i = 0; i < rings->used; i++) {
        const struct ring_claim *claim = &control->claims[i];
        struct trace_origin *origin = &rings->readers[i].origin;
        pid_t pid = origin->tid ? 0 : __atomic_load_n(&claim->pid, __ATOMIC_ACQUIRE);
        char process_name[sizeof origin->name] = "";

        if (!pid)
            continue;

        pid_t tid = __atomic_load_n(&claim->tid, __ATOMIC_RELAXED);
        if (!shared_may_name(rings->shared, pid, tid))
            pid = tid = UNKNOWN_ID;
        *origin = (struct trace_origin){pid, tid, TRACE_NO_CPU, ""};
        /* A thread's name is its process's unless it was changed, so it will do if that is gone. */
        if (tid != pid)
            proc_name(pid, process_name);
        memcpy(origin->name, *process_name ? process_name : claim->name, sizeof origin->name - 1);
        if (rings->consumer.claimed)
            rings->consumer.claimed(rings->consumer.context, pid, claim->address_space);
    }
}

void rings_drain(struct rings *rings, bool all)
{
    notice_claims(rings);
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
    notice_claims(rings);
    for (unsigned i = 0; i < rings->used; i++) {
        struct ring_reader *reader = &rings->readers[i];
        struct ring_claim *claim = &rings->shared->control->claims[i];

        if (reader->origin.tid &&
            (replaced ? reader->origin.pid == (uint32_t)replaced : is_dead(&reader->origin))) {
            drain(rings, i, 0);
            memset(shared_ring(rings->shared, i), 0, sizeof(struct ring));
            *reader = (struct ring_reader){0};
            claim->pid = 0;
            __atomic_store_n(&claim->tid, 0, __ATOMIC_RELEASE);
        }
    }
}

int rings_assign(struct rings *rings, const struct trace_origin *origin)
{
    const struct shared *shared = rings->shared;
    int index = control_claim_ring(shared->control, shared->ring_count, (int32_t)origin->tid);

    if (index < 0 && rings->refusals++ % REFUSALS_PER_SEARCH == 0) {
        rings_reclaim(rings, 0);
        index = control_claim_ring(shared->control, shared->ring_count, (int32_t)origin->tid);
    }
    if (index < 0)
        return -1;
    if ((unsigned)index >= rings->used)
        rings->used = index + 1;
    rings->refusals = 0;
    rings->readers[index].origin = *origin;
    return index;
}
