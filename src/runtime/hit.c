/* What happens when a patched site is reached. */
#include "runtime/direct.h"
#include "runtime/holders.h"

enum {
    MUTED = 1,
    LOWERED = 2,
    FLAG_BITS = 2,
    SITES_IN_BYTE = 8 / FLAG_BITS,
};

static uint8_t site_flags[MAX_SITES / SITES_IN_BYTE];

static uint8_t flag_mask(uint32_t site, unsigned flag)
{
    return flag << site % SITES_IN_BYTE * FLAG_BITS;
}

static bool has_flag(uint32_t site, unsigned flag)
{
    return site_flags[site / SITES_IN_BYTE] & flag_mask(site, flag);
}

/* Sets a site's flag, and returns whether the flag was clear before. */
static bool set_flag(uint32_t site, unsigned flag)
{
    uint8_t mask = flag_mask(site, flag);

    return !(__atomic_fetch_or(&site_flags[site / SITES_IN_BYTE], mask, __ATOMIC_RELAXED) & mask);
}

struct own_memory {
    struct capture_memory memory;
    const uint64_t *registers;
    const struct capture_plan *plan;
    struct ring *ring; /* or NULL */
};

static size_t read_own(const struct capture_memory *memory, void *to, uint64_t from, size_t size,
                       bool is_sure)
{
    const struct own_memory *own = (const struct own_memory *)memory;

    is_sure |= direct_is_sure(own->plan, own->registers, from) &&
               direct_is_sure(own->plan, own->registers, from + size - 1);
    if (!is_sure && own->ring) {
        size_t done = direct_read(own->ring, own->plan, own->registers, to, from, size);

        return done ? done : pages_read(own->ring, to, from, size);
    }
    if (!is_sure)
        return memory_read(memory->tid, to, from, size);
    memory_copy(to, from, size);
    return size;
}

/*
 * Nobody wants the site any more, so the program can stop working out its arguments. When recording
 * has ended, the first site to notice lowers the semaphore for all the sites that share it.
 */
static void mute(const struct capture_plan *plan)
{
    uint16_t *semaphore = (uint16_t *)plan->semaphore; // NOLINT(performance-no-int-to-ptr)
    bool is_once = agent.control->once;
    uint32_t count = is_once ? 1 : plan->sharers;

    set_flag(plan->site, MUTED);
    if (semaphore && set_flag(is_once ? plan->site : plan->first_sharer, LOWERED))
        __atomic_sub_fetch(semaphore, count < *semaphore ? count : *semaphore, __ATOMIC_RELAXED);
}

/* The slow way, which needs no ring, and may bring one back. */
static void send_hit(const struct capture_plan *plan, const struct capture_values *values,
                     const struct capture_memory *memory, const uint64_t *registers)
{
    struct recorder_call call;

    if (!call_begin(&call, REQUEST_HIT))
        return;

    struct hit_request *hit = &call.request->hit;
    int tid = call.request->owner;
    hit->site = plan->site;
    hit->address_space = agent_address_space;
    hit->unreadable = values->unreadable;
    hit->stack_site = plan->stack_site;
    hit->registers = (uintptr_t)registers;
    hit->time = agent.lacks_counter ? 0 : buffers_now();
    hit->size = capture_put_fields(hit->fields, plan, values, memory) - hit->fields;
    hit->ring = buffers_are_lacking(tid) ? 0 : -1;
    if (call_send(&call) && hit->ring >= 0)
        buffers_adopt(hit->ring, tid);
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

static __attribute__((noinline)) void hit_any(const struct capture_plan *plan,
                                              const uint64_t *registers, struct ring *ring)
{
    struct capture_values values;
    uintptr_t mark;

    if (has_flag(plan->site, MUTED) || agent_misses())
        return;
    if (!ring && agent.control->has_thread_pointer)
        ring = buffers_cached();

    struct own_memory own = {
        {read_own, ring ? ring->tid : (int)SYSCALL(gettid)}, registers, plan, NULL};
    if (!ring || ring->holder)
        ring = holders_choose_ring(own.memory.tid);
    own.ring = ring;
    capture_values(plan, registers, &own.memory, &values);

    bool is_done = false;
    if (ring && !values.unreadable && !agent.lacks_counter && !plan->stack_site) {
        holders_hold(ring, &mark);
        is_done = ring->is_adopted;
        if (is_done)
            append(ring, plan, &values, &own.memory);
        ring_release(ring);
    }
    if (!is_done)
        send_hit(plan, &values, &own.memory, registers);
    if (agent.control->once || !control_is_open(agent.control))
        mute(plan);
}

/* Returns false if the hit has to take the slow way, and then it has written nothing. */
static __attribute__((noinline)) bool
append_directly(struct ring *ring, const struct capture_plan *plan, const uint64_t *registers)
{
    uint64_t time = machine_counter(), previous = ring->previous;
    bool is_before_limit = ring->head + plan->max_size < ring->limit;

    if (time < previous)
        return false;
    if (!is_before_limit && (!ring->is_adopted || !control_is_open(agent.control)))
        return false;
    if (!is_before_limit && !ring_reserve(ring, plan->max_size))
        return true;

    uint8_t *start = ring_place(ring);
    uint8_t *fields = trace_put_header(start, plan->class_id, time, previous);
    uint8_t *end = direct_put_fields(fields, plan, registers, ring);
    if (!end)
        return false;
    if (is_before_limit)
        ring_commit_plain(ring, end - start, time);
    else
        ring_commit(ring, end - start, time);
    return true;
}

void agent_hit(const struct capture_plan *plan, const uint64_t *registers)
{
    struct ring *ring = agent.is_fast ? buffers_cached() : NULL;

    if (__builtin_expect(ring && !ring->holder && plan->is_plain, 1)) {
        uintptr_t mark;

        holders_hold(ring, &mark);

        uint64_t time = machine_counter(), previous = ring->previous;
        if (__builtin_expect(ring->head < ring->limit && time >= previous, 1)) {
            const struct capture_argument *argument = plan->arguments,
                                          *end = argument + plan->count;
            uint8_t *start = ring_place(ring);
            uint8_t *at = trace_put_header(start, plan->class_id, time, previous);

            for (; argument < end; argument++)
                at = trace_put_integer(at, capture_simple_place(argument, registers),
                                       argument->field_size);
            ring_commit_plain(ring, at - start, time);
            ring_release(ring);
            return;
        }
        ring_release(ring);
    } else if (ring && !ring->holder && !plan->stack_site) {
        uintptr_t mark;

        holders_hold(ring, &mark);

        bool is_done = append_directly(ring, plan, registers);
        ring_release(ring);
        if (is_done)
            return;
    }
    hit_any(plan, registers, ring);
}
