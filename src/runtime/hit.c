/* What happens when a patched site is reached. */
#include "runtime/buffers.h"

enum {
    MUTED = 1,
    LOWERED = 2,
};

static uint8_t site_flags[MAX_SITES];

struct own_memory {
    struct capture_memory memory;
    uint64_t stack;
    const struct capture_plan *plan;
};

static size_t read_own(const struct capture_memory *memory, void *to, uint64_t from, size_t size,
                       bool is_sure)
{
    const struct own_memory *own = (const struct own_memory *)memory;
    uint64_t stack = own->stack - 1, offset = from - own->plan->constants;
    bool is_on_stack = ((from ^ stack) | ((from + size - 1) ^ stack)) < AGENT_PAGE;
    bool is_constant =
        offset < own->plan->constants_size && size <= own->plan->constants_size - offset;

    if (!is_sure && !is_on_stack && !is_constant)
        return memory_read(memory->tid, to, from, size);
    memory_copy(to, from, size);
    return size;
}

/*
 * Nobody wants the site any more, so the program can stop working out its arguments. When recording
 * has ended, the first site to notice speaks for those that share its semaphore.
 */
static void mute(const struct capture_plan *plan)
{
    uint16_t *semaphore = (uint16_t *)plan->semaphore; // NOLINT(performance-no-int-to-ptr)
    bool is_alone = agent.control->once;
    uint8_t *flags = &site_flags[is_alone ? plan->site : plan->first_sharer];
    uint32_t count = is_alone ? 1 : plan->sharers;

    __atomic_or_fetch(&site_flags[plan->site], MUTED, __ATOMIC_RELAXED);
    if (semaphore && !(__atomic_fetch_or(flags, LOWERED, __ATOMIC_RELAXED) & LOWERED))
        __atomic_sub_fetch(semaphore, count < *semaphore ? count : *semaphore, __ATOMIC_RELAXED);
}

/* The slow way, which needs no ring, and may bring one back. */
static void send_hit(const struct capture_plan *plan, const struct capture_values *values,
                     const struct capture_memory *memory, bool is_nested)
{
    struct call call;

    if (!call_begin(&call, REQUEST_HIT))
        return;

    struct hit_request *hit = &call.request->hit;
    int tid = call.request->owner;
    hit->site = plan->site;
    hit->layout = agent.layout;
    hit->unreadable = values->unreadable;
    hit->time = agent.lacks_counter ? 0 : buffers_now();
    hit->size = capture_put_fields(hit->fields, plan, values, memory) - hit->fields;
    hit->ring = agent.ring_data && !buffers_find(tid, is_nested) ? 0 : -1;
    if (call_send(&call) && hit->ring >= 0)
        buffers_adopt(hit->ring, tid, is_nested);
    call_end(&call);
}

static void append(struct ring *ring, const struct capture_plan *plan,
                   const struct capture_values *values, const struct capture_memory *memory)
{
    uint64_t now = buffers_now(), time = now > ring->previous ? now : ring->previous;

    if (!ring_reserve(ring, plan->max_size))
        return;

    uint8_t *start = ring_place(ring);
    uint8_t *fields = trace_put_header(start, plan->class_id, time, ring->previous);
    ring_commit(ring, capture_put_fields(fields, plan, values, memory) - start, time);
}

/* With signals blocked nothing can nest deeper, so two rings are enough for any thread. */
static void append_nested(const struct capture_plan *plan, const struct capture_values *values,
                          const struct capture_memory *memory)
{
    if (!agent_enter())
        return;

    uint64_t mask = signals_block();
    struct ring *ring = buffers_find(memory->tid, true);

    if (ring)
        append(ring, plan, values, memory);
    else
        send_hit(plan, values, memory, true);
    signals_restore(mask);
    agent_leave();
}

static __attribute__((noinline)) void hit_any(const struct capture_plan *plan,
                                              const uint64_t *registers, struct ring *ring)
{
    struct capture_values values;

    if (site_flags[plan->site] & MUTED || agent_misses())
        return;
    if (!ring && agent.control->has_thread_pointer)
        ring = buffers_cached();

    struct own_memory own = {{read_own, ring ? ring->tid : (int)SYSCALL(gettid)},
                             registers[MACHINE_STACK_POINTER],
                             plan};
    if (!ring)
        ring = buffers_find(own.memory.tid, false);
    capture_values(plan, registers, &own.memory, &values);

    /* If the ring is held by this very frame, a handler jumped out of that hit for good. */
    if (!ring || values.unreadable || agent.lacks_counter) {
        send_hit(plan, &values, &own.memory, false);
    } else if (ring->busy && ring->busy != (uintptr_t)registers) {
        append_nested(plan, &values, &own.memory);
    } else {
        ring_hold(ring, registers);
        append(ring, plan, &values, &own.memory);
        ring_release(ring);
    }
    if (agent.control->once || !control_is_open(agent.control))
        mute(plan);
}

void agent_hit(const struct capture_plan *plan, const uint64_t *registers)
{
    struct ring *ring = agent.is_fast ? buffers_cached() : NULL;

    if (__builtin_expect(ring && !ring->busy && plan->is_plain, 1)) {
        ring_hold(ring, registers);

        uint64_t time = machine_counter(), previous = ring->previous;
        if (__builtin_expect(ring->head < ring->limit && time >= previous, 1)) {
            const struct capture_argument *argument = plan->arguments,
                                          *end = argument + plan->count;
            uint8_t *start = ring_place(ring);
            uint8_t *at = trace_put_header(start, plan->class_id, time, previous);

            for (; argument < end; argument++)
                at = trace_put_integer(
                    at, argument->offset + (registers[argument->base] & argument->base_mask),
                    argument->field_size);
            ring_commit_plain(ring, at - start, time);
            ring_release(ring);
            return;
        }
        ring_release(ring);
    }
    hit_any(plan, registers, ring);
}
