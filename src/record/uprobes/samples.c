#include "record/uprobes/samples.h"

#include <linux/bpf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/kernel/programs.h"
#include "record/process/machine.h"

enum {
    SLOT_SHIFT = 20,
};

/* The kernel maps the samples twice over, so that none is split. */
static size_t produced_size(void)
{
    return getpagesize() + 2 * (size_t)SAMPLE_RING_SIZE;
}

static void *map(int descriptor, size_t size, int protection, off_t offset)
{
    void *memory = mmap(NULL, size, protection, MAP_SHARED, descriptor, offset);

    return memory == MAP_FAILED ? NULL : memory;
}

bool sample_ring_map(struct sample_ring *ring, int descriptor)
{
    ring->consumed = map(descriptor, getpagesize(), PROT_READ | PROT_WRITE, 0);
    ring->produced = map(descriptor, produced_size(), PROT_READ, getpagesize());
    return ring->consumed && ring->produced;
}

void sample_ring_drain(const struct sample_ring *ring,
                       void (*take)(void *context, const struct sample *sample), void *context)
{
    const char *samples = (const char *)ring->produced + getpagesize();
    uint64_t end = __atomic_load_n(ring->produced, __ATOMIC_ACQUIRE);

    for (uint64_t position = *ring->consumed; position < end;) {
        const char *record = samples + position % SAMPLE_RING_SIZE;
        uint32_t header = __atomic_load_n((const uint32_t *)record, __ATOMIC_ACQUIRE);

        if (header & BPF_RINGBUF_BUSY_BIT)
            break;
        if (!(header & BPF_RINGBUF_DISCARD_BIT))
            take(context, (const struct sample *)(record + BPF_RINGBUF_HDR_SZ));
        position += BPF_RINGBUF_HDR_SZ + ((header & ~BPF_RINGBUF_DISCARD_BIT) + 7) / 8 * 8;
        __atomic_store_n(ring->consumed, position, __ATOMIC_RELEASE);
    }
}

void sample_ring_unmap(const struct sample_ring *ring)
{
    if (ring->consumed)
        munmap(ring->consumed, getpagesize());
    if (ring->produced)
        munmap((void *)ring->produced, produced_size());
}

/* Plays a sample's strings back as memory: string N is at (N + 1) << SLOT_SHIFT. */
struct replay {
    struct capture_memory memory;
    const char *slots;
    size_t slot_size;
};

static size_t read_slot(const struct capture_memory *memory, void *to, uint64_t from, size_t size,
                        bool is_sure)
{
    const struct replay *replay = (const struct replay *)memory;
    size_t offset = from & ((1 << SLOT_SHIFT) - 1), left = replay->slot_size - offset;

    (void)is_sure;
    size = size < left ? size : left;
    memcpy(to, replay->slots + ((from >> SLOT_SHIFT) - 1) * replay->slot_size + offset, size);
    return size;
}

struct hit sample_decode(const struct sample *sample, struct target *target)
{
    static uint8_t fields[CAPTURE_MAX_SIZE];
    const struct member *member = &sample->member;
    struct capture_plan plan = target->plan;
    struct replay replay = {
        {read_slot, 0}, (const char *)&sample->operands[plan.count], sample->slot_size};
    struct hit hit = {
        target, {member->pid, member->tid, TRACE_NO_CPU, ""}, sample->time, .fields = fields};
    struct capture_values values;
    uint64_t strings = 0;

    for (unsigned i = 0; i < plan.count; i++) {
        struct capture_argument *argument = &plan.arguments[i];
        bool is_read = argument->source != CAPTURE_NOTHING && !(sample->faults >> i & 1);

        argument->source = is_read ? CAPTURE_VALUE : CAPTURE_NOTHING;
        argument->offset =
            (int64_t)(argument->field_size ? sample->operands[i] : ++strings << SLOT_SHIFT);
        argument->size = argument->field_size ? argument->size : 8;
        argument->base_mask = 0;
        argument->scale = 0;
    }
    capture_values(&plan, (uint64_t[MACHINE_REGISTERS]){0}, &replay.memory, &values);
    hit.unreadable = values.unreadable;
    hit.size = capture_put_fields(fields, &plan, &values, &replay.memory) - fields;
    memcpy(hit.origin.name, member->name, sizeof hit.origin.name);
    return hit;
}
