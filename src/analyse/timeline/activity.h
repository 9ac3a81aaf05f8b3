/*
 * The state machine of one thread. It is told what happens to the thread, cuts the thread's life
 * into intervals of one state each, and adds these and the system calls to the thread's figures.
 *
 * Sometimes an interval's state is known only later. A thread that was running when the recording
 * began was in a system call if it next returns from one. Time after a page fault's entry belongs
 * to the fault only if an exit follows, since a fault that fails has none. Such intervals are held
 * back until a later event settles them.
 */
#pragma once

#include "analyse/timeline/thread-figures.h"

enum {
    MAX_NESTED_HANDLERS = 8,
    /* Once a thread has this many, they are released with whatever state is known so far. */
    MAX_HELD_INTERVALS = 1 << 14,
};

/* What the activities of all threads share. */
struct activity_context {
    const struct scope *scope;
    const struct time_window *window;
    const struct timeline_observer *observer;
};

/* Whether the thread is on a CPU. */
enum presence {
    PRESENCE_UNKNOWN,
    PRESENCE_RUNNABLE, /* either on a CPU or waiting for one; a snapshot does not say which */
    PRESENCE_ON_CPU,
    PRESENCE_OFF_CPU,
};

/* A page fault, interrupt or softirq that the kernel has begun to handle in the thread. */
struct handler {
    enum thread_state state;
    const char *name;  /* or NULL */
    size_t first_held; /* the index in `held` of the first interval since it began */
};

struct activity {
    const struct activity_context *context;
    struct thread_figures *figures;
    bool is_selected; /* time counts only while the filters select the thread */
    uint64_t selected_since;
    uint64_t last_seen; /* the time of the thread's latest event */
    uint64_t since;     /* the start of the current interval */

    enum presence presence;
    int32_t cpu;
    enum thread_state wait; /* its state while it is off the CPU */
    bool is_woken_early;    /* a wake-up came while it was still on the CPU */

    /*
     * What the thread runs when no handler is open: its own code, a system call or other kernel
     * code. STATE_RUNNING means that this is not known yet.
     */
    enum thread_state base;
    /* The thread was just forked, so its first exit from a call belongs to its parent's call. */
    bool is_newborn;
    const char *call; /* the name of the current system call, or NULL */
    /* When that call began. While `base` is unknown, the earliest that a call could have begun. */
    uint64_t call_start;
    uint64_t call_scheduled;                      /* the time on a CPU since `call_start` */
    struct handler handlers[MAX_NESTED_HANDLERS]; /* outermost first */
    size_t depth;                                 /* how many handlers are open */

    VEC(struct timeline_interval) held; /* intervals whose state a later event may change */
    size_t explained;                   /* how many of those an exit has given a state already */
    /* The latest interval, kept from the observer in case the next one merely continues it. */
    struct timeline_interval unsent;
};

/* From one call to the next, `time` must not decrease. The context must outlive the activity. */
void activity_start(struct activity *activity, const struct activity_context *context,
                    struct thread_figures *figures, uint64_t time);
/* Starts or stops counting the thread's time. */
void activity_select(struct activity *activity, uint64_t time, bool is_selected);
/* The thread has just been created, and waits for a CPU. */
void activity_forked(struct activity *activity);
/* The thread existed when the recording began, and was in this state. */
void activity_take_snapshot(struct activity *activity, uint64_t time, enum thread_state wait);

/* An event shows that the thread is running. Call this before any other function of this group. */
void activity_seen_on_cpu(struct activity *activity, uint64_t time, int32_t cpu);
/* An event shows that the thread is in user space, so any open call or handler is over. */
void activity_reach_own_code(struct activity *activity, uint64_t time);
void activity_enter_call(struct activity *activity, uint64_t time, const char *name);
void activity_leave_call(struct activity *activity, uint64_t time, const char *name,
                         int64_t result);
/* `state` is STATE_FAULT, STATE_IRQ or STATE_SOFTIRQ. */
void activity_enter_handler(struct activity *activity, uint64_t time, enum thread_state state,
                            const char *name);
void activity_leave_handler(struct activity *activity, uint64_t time, enum thread_state state);
/* The thread has begun to exit, and runs only kernel code from now on. */
void activity_exit(struct activity *activity, uint64_t time);
void activity_switch_out(struct activity *activity, uint64_t time, enum thread_state wait);

void activity_switch_in(struct activity *activity, uint64_t time, int32_t cpu);
/* A signal is delivered to the thread. This ends a page fault that failed. */
void activity_take_signal(struct activity *activity, uint64_t time);
void activity_wake(struct activity *activity, uint64_t time);

/* Brings the thread's figures up to this time, which releases the held intervals. */
void activity_settle(struct activity *activity, uint64_t time);
/* Makes the state unknown, since events were lost after `time`. Here `time` may be in the past. */
void activity_forget(struct activity *activity, uint64_t time);
/* Reports the last interval and call, and frees what the activity holds. */
void activity_finish(struct activity *activity, uint64_t time);

/* Whether an interrupt or softirq is running in the thread. */
bool activity_is_interrupted(const struct activity *activity);
/* Whether the thread is off the CPU because it is stopped, or for a cause that is not known. */
bool activity_may_be_stopped(const struct activity *activity);
