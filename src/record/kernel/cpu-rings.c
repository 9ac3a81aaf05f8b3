#include "record/kernel/cpu-rings.h"

#include <sys/mman.h>

bool cpu_rings_map(struct cpu_rings *rings, int map, struct queues *queues, struct error *error)
{
    size_t stride = cpu_rings_stride(rings);
    char *memory = mmap(NULL, rings->count * stride, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);

    if (memory == MAP_FAILED)
        return error_errno(error, NULL, "map the kernel's buffers");
    madvise(memory, rings->count * stride, MADV_DONTFORK);
    for (size_t cpu = 0; cpu < rings->count; cpu++)
        VEC_PUSH(&rings->all, (struct cpu_ring){(void *)(memory + cpu * stride),
                                                .queue = queues_add(queues, (int)cpu)});
    return true;
}

static void push_loss(struct cpu_ring *ring, uint64_t time, uint64_t count)
{
    queue_push(ring->queue, time, 0, 0, &(struct record_parts){RECORD_LOSS, .words = {count}});
    ring->lost += count;
}

/* Returns false if it stopped at a record that is still being written. */
static bool drain(const struct cpu_rings *rings, struct cpu_ring *ring)
{
    struct record_ring *shared = ring->shared;
    uint64_t head = __atomic_load_n(&shared->head, __ATOMIC_ACQUIRE), tail = shared->tail;

    while (tail < head) {
        const struct record *record = (const void *)&shared->data[tail & (rings->size - 1)];

        if (__atomic_load_n(&record->stamp, __ATOMIC_ACQUIRE) != record_stamp(tail, rings->secret))
            break;

        int32_t lost = (int32_t)(record->lost - (uint32_t)ring->lost);
        if (lost > 0)
            push_loss(ring, ring->last_time, lost);
        buf_append(&ring->queue->records, record, record->size);
        ring->last_time = record->time;
        tail += record->size;
    }
    __atomic_store_n(&shared->tail, tail, __ATOMIC_RELEASE);
    return tail == head;
}

/* No record has followed these to tell of them. A loss of nothing marks where they ended. */
static void push_last_losses(struct cpu_ring *ring)
{
    uint64_t lost = __atomic_load_n(&ring->shared->lost, __ATOMIC_ACQUIRE);

    if (lost > ring->lost) {
        push_loss(ring, ring->last_time, lost - ring->lost);
        push_loss(ring, ring->shared->last_loss_time, 0);
    }
}

uint64_t cpu_rings_drain(struct cpu_rings *rings, uint64_t now, bool is_last)
{
    VEC_EACH (ring, &rings->all) {
        bool is_drained = drain(rings, ring);

        if (!is_drained && ring->last_time < now)
            now = ring->last_time;
        if (is_last || is_drained)
            push_last_losses(ring);
    }
    return now;
}

void cpu_rings_free(struct cpu_rings *rings)
{
    if (rings->all.count)
        munmap(rings->all.items->shared, rings->count * cpu_rings_stride(rings));
    VEC_FREE(&rings->all);
}
