/*
 * What one thread is doing, from the kernel's events: the timeline's state for a thread.
 *
 * Some intervals are understood only later. A thread that was there at the start was in a system
 * call if its next such event is an exit, and time after a page fault was the fault's only if the
 * fault has an exit. Such intervals are held back until then.
 */
#pragma once

#include "analyse/timeline/timeline.h"

enum {
    MAX_FRAMES = 8,
    MAX_HELD_INTERVALS = 1 << 14, /* past it, they are given out as far as they are understood */
};

enum presence {
    PRESENCE_UNKNOWN,
    PRESENCE_RUNNABLE, /* on a CPU or waiting for one */
    PRESENCE_ON_CPU,
    PRESENCE_OFF_CPU,
};

/* A page fault, interrupt or softirq that has begun. */
struct handler {
    enum thread_state state;
    const char *name;
    size_t first_held;
};

struct activity {
    const struct timeline *timeline;
    struct thread_figures *figures;
    bool is_selected;
    uint64_t selected_since;
    uint64_t last_seen; /* the time of its latest event */
    uint64_t since;     /* the start of the interval that is not yet closed */

    enum presence presence;
    int32_t cpu;
    enum thread_state wait;
    bool is_woken_early; /* before it had left the CPU */

    /* Under the frames: own code, a system call, other kernel code, or STATE_RUNNING if unknown. */
    enum thread_state base;
    bool is_newborn; /* its first return is from its parent's call */
    const char *call;
    uint64_t call_start; /* while the base is unknown, the earliest that is credible */
    uint64_t call_scheduled;
    struct handler frames[MAX_FRAMES];
    size_t depth;

    VEC(struct timeline_interval) held;
    size_t explained;                /* how many of them */
    struct timeline_interval unsent; /* it may yet grow */
};

/* Each of these takes a time that is not earlier than the last. */
void activity_start(struct activity *activity, const struct timeline *timeline,
                    struct thread_figures *figures, uint64_t time);
void activity_select(struct activity *activity, uint64_t time, bool is_selected);
void activity_be_born(struct activity *activity);
void activity_take_snapshot(struct activity *activity, uint64_t time, enum thread_state wait);

/* Call this before those below that happen in the thread. */
void activity_be_seen(struct activity *activity, uint64_t time, int32_t cpu);
void activity_reach_own_code(struct activity *activity, uint64_t time);
void activity_enter_call(struct activity *activity, uint64_t time, const char *name);
void activity_leave_call(struct activity *activity, uint64_t time, const char *name,
                         int64_t result);
void activity_enter(struct activity *activity, uint64_t time, enum thread_state state,
                    const char *name);
void activity_leave(struct activity *activity, uint64_t time, enum thread_state state);
void activity_exit(struct activity *activity, uint64_t time);
void activity_switch_out(struct activity *activity, uint64_t time, enum thread_state wait);

void activity_switch_in(struct activity *activity, uint64_t time, int32_t cpu);
void activity_take_signal(struct activity *activity, uint64_t time);
void activity_wake(struct activity *activity, uint64_t time);

/* Brings the figures up to this time. */
void activity_settle(struct activity *activity, uint64_t time);
/* Events were lost since this time, which may be earlier than the last. */
void activity_forget(struct activity *activity, uint64_t time);
void activity_finish(struct activity *activity, uint64_t time);

bool activity_is_interrupted(const struct activity *activity);
bool activity_may_be_stopped(const struct activity *activity);
