#include "record/uprobes/samples.h"

#include <string.h>

#include "record/process/machine.h"

enum {
    SLOT_SHIFT = 20,
};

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
