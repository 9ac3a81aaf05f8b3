#include "analyse/timeline/activity.h"

static uint64_t later(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static void send_interval(struct activity *activity)
{
    const struct timeline_observer *observer = &activity->timeline->observer;

    if (activity->unsent.thread)
        observer->interval(observer->context, &activity->unsent);
    activity->unsent.thread = NULL;
}

TRACE_INLINE void record(struct activity *activity, struct timeline_interval interval)
{
    const struct timeline *timeline = activity->timeline;
    struct thread_figures *figures = activity->figures;
    struct timeline_interval *unsent = &activity->unsent;

    if (!timeline->scope->has_state[interval.state])
        interval.state = state_is_on_cpu(interval.state) ? STATE_RUNNING : STATE_WAITING;
    figures->time.in[interval.state] += interval.end - interval.start;
    if (state_is_on_cpu(interval.state))
        activity->call_scheduled += interval.end - interval.start;
    thread_figures_cover(figures, interval.start, interval.end);
    if (!timeline->observer.interval)
        return;
    if (unsent->thread && unsent->end == interval.start && unsent->state == interval.state &&
        unsent->cpu == interval.cpu && unsent->detail == interval.detail) {
        unsent->end = interval.end;
    } else {
        send_interval(activity);
        *unsent = interval;
    }
}

static void release_all(struct activity *activity)
{
    VEC_EACH (interval, &activity->held)
        record(activity, *interval);
    activity->held.count = activity->explained = 0;
    for (size_t i = 0; i < activity->depth; i++)
        activity->frames[i].first_held = 0;
}

static inline void release_held(struct activity *activity)
{
    if (activity->held.count)
        release_all(activity);
}

static bool is_in_doubt(const struct activity *activity)
{
    for (size_t i = 0; i < activity->depth; i++)
        if (activity->frames[i].state == STATE_FAULT)
            return true;
    return activity->base == STATE_RUNNING && activity->timeline->scope->has_syscalls;
}

static void close_as(struct activity *activity, uint64_t time, enum thread_state state)
{
    uint64_t start = activity->since, end = time;

    activity->since = time;

    /* A call whose entry was not seen is not taken to reach back through unknown time. */
    if (state == STATE_UNKNOWN && start < end && activity->base == STATE_RUNNING &&
        activity->timeline->scope->has_switches) {
        release_held(activity);
        activity->call_start = time;
        activity->call_scheduled = 0;
    }
    if (!activity->is_selected || !timeline_clip(activity->timeline, &start, &end) || start == end)
        return;

    bool is_on_cpu = state_is_on_cpu(state);
    const char *name = activity->depth ? activity->frames[activity->depth - 1].name : NULL;
    struct timeline_interval interval = {
        .thread = activity->figures->thread,
        .start = start,
        .end = end,
        .state = state,
        .cpu = is_on_cpu ? activity->cpu : TRACE_NO_CPU,
        .detail = is_on_cpu && name ? name : activity->call,
    };
    bool is_held = is_in_doubt(activity) && (state != STATE_UNKNOWN || activity->held.count);
    if (activity->held.count == MAX_HELD_INTERVALS || !is_held)
        release_held(activity);
    if (is_held)
        VEC_PUSH(&activity->held, interval);
    else
        record(activity, interval);
}

static enum thread_state innermost(const struct activity *activity)
{
    return activity->depth ? activity->frames[activity->depth - 1].state : activity->base;
}

static void close_interval(struct activity *activity, uint64_t time)
{
    close_as(activity, time,
             activity->presence == PRESENCE_ON_CPU    ? innermost(activity)
             : activity->presence == PRESENCE_OFF_CPU ? activity->wait
                                                      : STATE_UNKNOWN);
}

/* Ends a frame that has no exit. Nothing says when a failed fault went back to own code. */
static void drop_frame(struct activity *activity)
{
    const struct handler *frame = &activity->frames[--activity->depth];
    enum thread_state under = innermost(activity);

    if (frame->state != STATE_FAULT)
        return;
    for (size_t i = frame->first_held; i < activity->held.count; i++)
        if (activity->held.items[i].state == STATE_FAULT)
            activity->held.items[i].state = under == STATE_OWN_CODE ? STATE_RUNNING : under;
}

/* An exit whose entry was not seen says where the thread has run since it was last known. */
static void explain_held(struct activity *activity, enum thread_state state, const char *call)
{
    if (activity->base != STATE_RUNNING)
        return;
    for (size_t i = call ? 0 : activity->explained; i < activity->held.count; i++) {
        struct timeline_interval *interval = &activity->held.items[i];

        if (interval->state == STATE_RUNNING)
            interval->state = state;
        interval->detail = interval->detail ?: call;
    }
    activity->explained = activity->held.count;
}

/* Closes the interval at an event that shows what the base was, and that no frame is open. */
static void reach_base(struct activity *activity, uint64_t time, enum thread_state base,
                       const char *call)
{
    close_interval(activity, time);
    while (activity->depth)
        drop_frame(activity);
    explain_held(activity, base, call);
    release_held(activity);
    activity->is_woken_early = false;
}

/* `result` is NULL if the call was not seen to return. */
static void end_call(struct activity *activity, uint64_t time, const int64_t *result)
{
    const struct timeline *timeline = activity->timeline;
    bool has_result = result && time <= timeline->to;
    struct timeline_call call = {
        .thread = activity->figures->thread,
        .start = later(activity->call_start, activity->selected_since),
        .end = time,
        .name = activity->call,
        .has_result = has_result,
        .result = has_result ? *result : 0,
    };

    activity->call = NULL;
    if (!call.name || !activity->is_selected || !timeline_clip(timeline, &call.start, &call.end))
        return;

    struct call_figures figures = {call.name, 1, kernel_syscall_errno(call.result) != 0,
                                   call.end - call.start, activity->call_scheduled};
    thread_figures_cover(activity->figures, call.start, call.end);
    calls_add(&activity->figures->calls, &figures);
    spans_add_call(&activity->figures->spans, &figures);
    if (timeline->observer.call)
        timeline->observer.call(timeline->observer.context, &call);
}

static void forget_base(struct activity *activity)
{
    activity->base = activity->figures->thread->process->is_kernel ? STATE_KERNEL : STATE_RUNNING;
    activity->call = NULL;
    activity->call_start = activity->since;
    activity->call_scheduled = 0;
}

void activity_start(struct activity *activity, const struct timeline *timeline,
                    struct thread_figures *figures, uint64_t time)
{
    *activity = (struct activity){
        .timeline = timeline, .figures = figures, .since = time, .cpu = TRACE_NO_CPU};
    forget_base(activity);
}

void activity_select(struct activity *activity, uint64_t time, bool is_selected)
{
    if (is_selected == activity->is_selected)
        return;
    activity_settle(activity, time);
    activity->is_selected = is_selected;
    activity->selected_since = time;
    activity->call_scheduled = 0;
}

static void wait_from_now(struct activity *activity, enum thread_state wait)
{
    if (activity->timeline->scope->has_switches)
        activity->presence = PRESENCE_OFF_CPU;
    activity->wait = wait;
}

void activity_be_born(struct activity *activity)
{
    activity->is_newborn = true;
    wait_from_now(activity, STATE_CPU_WAIT);
}

void activity_take_snapshot(struct activity *activity, uint64_t time, enum thread_state wait)
{
    if (activity->presence != PRESENCE_UNKNOWN || !activity->timeline->scope->has_switches)
        return;
    close_interval(activity, time);
    if (wait == STATE_CPU_WAIT)
        activity->presence = PRESENCE_RUNNABLE;
    else
        wait_from_now(activity, wait);
}

void activity_be_seen(struct activity *activity, uint64_t time, int32_t cpu)
{
    if (!activity->timeline->scope->has_switches)
        return;
    if (activity->presence == PRESENCE_OFF_CPU || activity->presence == PRESENCE_UNKNOWN) {
        close_as(activity, time, STATE_UNKNOWN);
        activity->cpu = TRACE_NO_CPU;
    }
    activity->presence = PRESENCE_ON_CPU;
    if (cpu != TRACE_NO_CPU)
        activity->cpu = cpu;
}

void activity_reach_own_code(struct activity *activity, uint64_t time)
{
    reach_base(activity, time, STATE_OWN_CODE, NULL);
    end_call(activity, time, NULL);
    activity->base = STATE_OWN_CODE;
    activity->is_newborn = false;
}

void activity_enter_call(struct activity *activity, uint64_t time, const char *name)
{
    activity_reach_own_code(activity, time);
    activity->base = STATE_SYSCALL;
    activity->call = name;
    activity->call_start = time;
    activity->call_scheduled = 0;
}

/* The entry's name wins, since execve and rt_sigreturn may return as another call. */
void activity_leave_call(struct activity *activity, uint64_t time, const char *name, int64_t result)
{
    bool began_unseen = activity->base == STATE_RUNNING && !activity->is_newborn;

    reach_base(activity, time, began_unseen ? STATE_SYSCALL : STATE_KERNEL,
               began_unseen ? name : NULL);
    if (began_unseen) {
        activity->call = name;
        activity->call_start = activity->call_start < time ? activity->call_start : time;
    }
    end_call(activity, time, &result);
    activity->base = STATE_OWN_CODE;
    activity->is_newborn = false;
}

void activity_enter(struct activity *activity, uint64_t time, enum thread_state state,
                    const char *name)
{
    close_interval(activity, time);

    /* Only interrupts nest directly in their own kind. */
    if (activity->depth == MAX_FRAMES || (state != STATE_IRQ && innermost(activity) == state))
        drop_frame(activity);
    activity->frames[activity->depth++] = (struct handler){state, name, activity->held.count};
}

void activity_leave(struct activity *activity, uint64_t time, enum thread_state state)
{
    size_t depth = activity->depth;

    while (depth > 0 && activity->frames[depth - 1].state != state)
        depth--;
    close_interval(activity, time);
    if (depth == 0) {
        explain_held(activity, state, NULL);
        return;
    }
    while (activity->depth > depth)
        drop_frame(activity);
    activity->depth--;
}

void activity_exit(struct activity *activity, uint64_t time)
{
    reach_base(activity, time, STATE_RUNNING, NULL);
    if (activity->base != STATE_SYSCALL)
        activity->base = STATE_KERNEL;
}

void activity_switch_out(struct activity *activity, uint64_t time, enum thread_state wait)
{
    close_interval(activity, time);

    /* No thread leaves its CPU inside an interrupt, so the exit is missing. */
    while (innermost(activity) == STATE_IRQ)
        drop_frame(activity);
    wait_from_now(activity, wait);
}

static enum thread_state state_before_switch_in(const struct activity *activity)
{
    if (activity->presence != PRESENCE_OFF_CPU)
        return activity->presence == PRESENCE_RUNNABLE ? STATE_CPU_WAIT : STATE_UNKNOWN;

    /* Without a wake-up, nothing says where its own wait ended and that for a CPU began. */
    return activity->wait == STATE_CPU_WAIT || activity->is_woken_early ? STATE_CPU_WAIT
                                                                        : STATE_WAITING;
}

void activity_switch_in(struct activity *activity, uint64_t time, int32_t cpu)
{
    if (!activity->timeline->scope->has_switches)
        return;
    close_as(activity, time, state_before_switch_in(activity));
    activity->presence = PRESENCE_ON_CPU;
    activity->cpu = cpu;
    activity->is_woken_early = false;
}

/* A fault that fails ends with its signal. */
void activity_take_signal(struct activity *activity, uint64_t time)
{
    if (innermost(activity) == STATE_FAULT)
        activity_leave(activity, time, STATE_FAULT);
}

void activity_wake(struct activity *activity, uint64_t time)
{
    activity->is_woken_early = activity->presence == PRESENCE_ON_CPU;
    if (activity->is_woken_early)
        return;
    close_interval(activity, time);
    wait_from_now(activity, STATE_CPU_WAIT);
}

void activity_settle(struct activity *activity, uint64_t time)
{
    close_interval(activity, time);
    release_held(activity);
}

void activity_forget(struct activity *activity, uint64_t time)
{
    activity_settle(activity, later(time, activity->since));
    activity->presence = PRESENCE_UNKNOWN;
    activity->depth = 0;
    activity->is_newborn = activity->is_woken_early = false;
    end_call(activity, activity->since, NULL);
    forget_base(activity);
    if (!activity->timeline->scope->has_switches)
        activity->call_start = UINT64_MAX;
}

void activity_finish(struct activity *activity, uint64_t time)
{
    activity_forget(activity, time);
    send_interval(activity);
    VEC_FREE(&activity->held);
}

bool activity_is_interrupted(const struct activity *activity)
{
    return innermost(activity) == STATE_IRQ || innermost(activity) == STATE_SOFTIRQ;
}

bool activity_may_be_stopped(const struct activity *activity)
{
    return activity->presence == PRESENCE_OFF_CPU &&
           (activity->wait == STATE_STOPPED || activity->wait == STATE_WAITING);
}
