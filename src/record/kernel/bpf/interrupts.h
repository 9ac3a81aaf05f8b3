/* Interrupts, softirqs, tasklets and timers. */
#pragma once

#include "ring.h"

enum {
    IRQ_NAME_SIZE = 32,
};

IN_WATCHED(irq_entry)
{
    EMIT_TEXT(ids, RECORD_IRQ_ENTRY, IRQ_NAME_SIZE,
              BPF_CORE_READ(ARGUMENT(const struct irqaction *, 1), name), ARGUMENT(uint32_t, 0));
}

IN_WATCHED(irq_exit)
{
    EMIT(ids, RECORD_IRQ_EXIT, ARGUMENT(uint32_t, 0));
}

IN_WATCHED(vector_entry)
{
    EMIT(ids, RECORD_VECTOR_ENTRY, -ARGUMENT(uint64_t, 0));
}

IN_WATCHED(vector_exit)
{
    EMIT(ids, RECORD_IRQ_EXIT, -ARGUMENT(uint64_t, 0));
}

IN_WATCHED(softirq_entry)
{
    EMIT_NUMBER(ids, RECORD_SOFTIRQ_ENTRY, ARGUMENT(uint32_t, 0), );
}

IN_WATCHED(softirq_exit)
{
    EMIT_NUMBER(ids, RECORD_SOFTIRQ_EXIT, ARGUMENT(uint32_t, 0), );
}

IN_WATCHED(softirq_raise)
{
    EMIT_NUMBER(ids, RECORD_SOFTIRQ_RAISE, ARGUMENT(uint32_t, 0), );
}

IN_WATCHED(tasklet_entry)
{
    EMIT_SYMBOL(ids, RECORD_TASKLET_ENTRY, ARGUMENT(uint64_t, 1), );
}

IN_WATCHED(tasklet_exit)
{
    EMIT_SYMBOL(ids, RECORD_TASKLET_EXIT, ARGUMENT(uint64_t, 1), );
}

#define NANOSECONDS(timer, member)                                                                 \
    (BPF_CORE_READ(timer, member.tv_sec) * 1000000000 + BPF_CORE_READ(timer, member.tv_nsec))

IN_WATCHED(itimer_set)
{
    const struct itimerspec64 *timer = ARGUMENT(const struct itimerspec64 *, 1);

    EMIT(ids, RECORD_ITIMER_SET, ARGUMENT(uint32_t, 0), NANOSECONDS(timer, it_value),
         NANOSECONDS(timer, it_interval));
}

PROGRAM(itimer_expire)
{
    const struct pid *pid = ARGUMENT(const struct pid *, 1);
    const struct upid *first = upid_at(pid, 0);
    uint32_t number = number_of(pid);

    if (settings.watches_all ? number != ID_HIDDEN : is_in_tree(BPF_CORE_READ(first, nr)))
        EMIT(watched_self(), RECORD_ITIMER_EXPIRE, ARGUMENT(uint32_t, 0), number);
    return 0;
}

/* Work that a watched thread began, and that may end while any thread runs. */
struct notes begun SEC(".maps");

static __always_inline void note_begun(uint64_t object, bool is_ours)
{
    if (!settings.watches_all && is_ours)
        bpf_map_update_elem(&begun, &object, &object, 0);
    else if (!settings.watches_all && bpf_map_lookup_elem(&begun, &object))
        bpf_map_delete_elem(&begun, &object);
}

static __always_inline bool was_begun(uint64_t object)
{
    return settings.watches_all || bpf_map_lookup_elem(&begun, &object);
}

#define TIMER_PROGRAMS(name, type, set_kind, expire_kind, delay)                                   \
    PROGRAM(name##_set)                                                                            \
    {                                                                                              \
        const type *timer = ARGUMENT(const type *, 0);                                             \
        uint64_t ids = watched_self();                                                             \
                                                                                                   \
        note_begun((uint64_t)timer, ids != HIDDEN_IDS);                                            \
        if (ids != HIDDEN_IDS)                                                                     \
            EMIT_SYMBOL(ids, set_kind, BPF_CORE_READ(timer, function), disguise((uint64_t)timer),  \
                        delay);                                                                    \
        return 0;                                                                                  \
    }                                                                                              \
    PROGRAM(name##_expire)                                                                         \
    {                                                                                              \
        const type *timer = ARGUMENT(const type *, 0);                                             \
        uint64_t ids = watched_self();                                                             \
                                                                                                   \
        if (ids != HIDDEN_IDS || was_begun((uint64_t)timer))                                       \
            EMIT_SYMBOL(ids, expire_kind, BPF_CORE_READ(timer, function),                          \
                        disguise((uint64_t)timer));                                                \
        return 0;                                                                                  \
    }

TIMER_PROGRAMS(timer, struct timer_list, RECORD_TIMER_SET, RECORD_TIMER_EXPIRE,
               BPF_CORE_READ(timer, expires) - bpf_jiffies64())
TIMER_PROGRAMS(hrtimer, struct hrtimer, RECORD_HRTIMER_SET, RECORD_HRTIMER_EXPIRE,
               BPF_CORE_READ(timer, _softexpires))
