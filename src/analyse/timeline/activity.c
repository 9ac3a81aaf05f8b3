#include "analyse/timeline/activity.h"

static void send_interval(struct activity *activity)
{
    const struct timeline_observer *observer = activity->context->observer;

    if (activity->unsent.thread)
        observer->interval(observer->context, &activity->unsent);
    activity->unsent.thread = NULL;
}

static bool continues(const struct timeline_interval *first, const struct timeline_interval *next)
{
    bool is_alike =
        first->state == next->state && first->cpu == next->cpu && first->detail == next->detail;

    return is_alike && first->end == next->start;
}

/* Adds an interval whose state is final to the figures, and passes it on to the observer. */
static void count_interval(struct activity *activity, const struct timeline_interval *counted)
{
    const struct activity_context *context = activity->context;
    struct timeline_interval *unsent = &activity->unsent;
    enum thread_state state = counted->state;
    uint64_t length = counted->end - counted->start;

    /* Fall back to a vaguer state if the trace lacks the events that make this one reliable. */
    if (!context->scope->has_state[state])
        state = state_is_on_cpu(state) ? STATE_RUNNING : STATE_WAITING;
    activity->figures->time.in[state] += length;
    if (state_is_on_cpu(state))
        activity->call_scheduled += length;
    thread_figures_extend(activity->figures, counted->start, counted->end);
    if (!context->observer->interval)
        return;

    struct timeline_interval interval = *counted;
    interval.state = state;
    if (unsent->thread && continues(unsent, &interval)) {
        unsent->end = interval.end;
    } else {
        send_interval(activity);
        *unsent = interval;
    }
}

static void release_held(struct activity *activity)
{
    if (activity->held.count == 0)
        return;
    VEC_EACH (interval, &activity->held)
        count_interval(activity, interval);
    activity->held.count = activity->explained = 0;
    for (size_t i = 0; i < activity->depth; i++)
        activity->handlers[i].first_held = 0;
}

/* Whether a later event could show that the current interval had another state. */
static bool state_may_be_revised(const struct activity *activity)
{
    for (size_t i = 0; i < activity->depth; i++)
        if (activity->handlers[i].state == STATE_FAULT)
            return true;
    return activity->base == STATE_RUNNING && activity->context->scope->has_syscalls;
}

/* Ends the current interval at `time`, and gives it this state. */
static void close_interval_as(struct activity *activity, uint64_t time, enum thread_state state)
{
    uint64_t start = activity->since, end = time;

    activity->since = time;

    /*
     * If an exit without an entry comes later, that call is taken to begin after the unknown time.
     */
    bool is_unknown_time = state == STATE_UNKNOWN && start < end;
    if (is_unknown_time && activity->base == STATE_RUNNING &&
        activity->context->scope->has_switches) {
        release_held(activity);
        activity->call_start = time;
        activity->call_scheduled = 0;
    }
    if (!activity->is_selected || !window_clip(activity->context->window, &start, &end) ||
        start == end)
        return;

    bool is_on_cpu = state_is_on_cpu(state);
    const char *name = activity->depth ? activity->handlers[activity->depth - 1].name : NULL;
    struct timeline_interval interval = {
        .thread = activity->figures->thread,
        .start = start,
        .end = end,
        .state = state,
        .cpu = is_on_cpu ? activity->cpu : TRACE_NO_CPU,
        .detail = is_on_cpu && name ? name : activity->call,
    };
    bool is_held =
        state_may_be_revised(activity) && (state != STATE_UNKNOWN || activity->held.count);
    if (activity->held.count == MAX_HELD_INTERVALS || !is_held)
        release_held(activity);
    if (is_held)
        VEC_PUSH(&activity->held, interval);
    else
        count_interval(activity, &interval);
}

/* The state that the thread is in whenever it is on a CPU. */
static enum thread_state running_state(const struct activity *activity)
{
    return activity->depth ? activity->handlers[activity->depth - 1].state : activity->base;
}

static void close_interval(struct activity *activity, uint64_t time)
{
    enum thread_state state = STATE_UNKNOWN;

    if (activity->presence == PRESENCE_ON_CPU)
        state = running_state(activity);
    else if (activity->presence == PRESENCE_OFF_CPU)
        state = activity->wait;
    close_interval_as(activity, time, state);
}

/*
 * Closes the innermost handler, which had no exit event. If it is a page fault, we cannot tell when
 * the fault ended, so its held time goes to the state beneath it, or to unknown code.
 */
static void drop_handler(struct activity *activity)
{
    const struct handler *handler = &activity->handlers[--activity->depth];
    enum thread_state under = running_state(activity);

    if (handler->state != STATE_FAULT)
        return;
    for (size_t i = handler->first_held; i < activity->held.count; i++)
        if (activity->held.items[i].state == STATE_FAULT)
            activity->held.items[i].state = under == STATE_OWN_CODE ? STATE_RUNNING : under;
}

/*
 * Gives a state to the held intervals in which the thread ran unknown code. An exit without an
 * entry shows this: the thread must have been in that call or handler.
 */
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

/*
 * Closes the interval at an event which shows that no handler is open, and that the thread has been
 * in the state `base`, if that was not known.
 */
static void reach_base(struct activity *activity, uint64_t time, enum thread_state base,
                       const char *call)
{
    close_interval(activity, time);
    while (activity->depth)
        drop_handler(activity);
    explain_held(activity, base, call);
    release_held(activity);
    activity->is_woken_early = false;
}

/* `result` is NULL if the call was not seen to return. */
static void end_call(struct activity *activity, uint64_t time, const int64_t *result)
{
    const struct activity_context *context = activity->context;
    bool has_result = result && time <= context->window->to;
    struct timeline_call call = {
        .thread = activity->figures->thread,
        .start = time_later(activity->call_start, activity->selected_since),
        .end = time,
        .name = activity->call,
        .has_result = has_result,
        .result = has_result ? *result : 0,
    };

    activity->call = NULL;
    if (!call.name || !activity->is_selected ||
        !window_clip(context->window, &call.start, &call.end))
        return;

    struct call_figures figures = {call.name, 1, kernel_syscall_errno(call.result) != 0,
                                   call.end - call.start, activity->call_scheduled};
    thread_figures_extend(activity->figures, call.start, call.end);
    calls_add(&activity->figures->calls, &figures);
    spans_add_call(&activity->figures->spans, &figures);
    if (context->observer->call)
        context->observer->call(context->observer->context, &call);
}

static void forget_base(struct activity *activity)
{
    activity->base = activity->figures->thread->process->is_kernel ? STATE_KERNEL : STATE_RUNNING;
    activity->call = NULL;
    activity->call_start = activity->since;
    activity->call_scheduled = 0;
}

void activity_start(struct activity *activity, const struct activity_context *context,
                    struct thread_figures *figures, uint64_t time)
{
    *activity = (struct activity){
        .context = context, .figures = figures, .since = time, .cpu = TRACE_NO_CPU};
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
    if (activity->context->scope->has_switches)
        activity->presence = PRESENCE_OFF_CPU;
    activity->wait = wait;
}

void activity_forked(struct activity *activity)
{
    activity->is_newborn = true;
    wait_from_now(activity, STATE_CPU_WAIT);
}

void activity_take_snapshot(struct activity *activity, uint64_t time, enum thread_state wait)
{
    if (activity->presence != PRESENCE_UNKNOWN || !activity->context->scope->has_switches)
        return;
    close_interval(activity, time);
    if (wait == STATE_CPU_WAIT)
        activity->presence = PRESENCE_RUNNABLE;
    else
        wait_from_now(activity, wait);
}

void activity_seen_on_cpu(struct activity *activity, uint64_t time, int32_t cpu)
{
    if (!activity->context->scope->has_switches)
        return;
    if (activity->presence == PRESENCE_OFF_CPU || activity->presence == PRESENCE_UNKNOWN) {
        close_interval_as(activity, time, STATE_UNKNOWN);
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

/*
 * `name` is used only if no entry was seen, since execve and rt_sigreturn may exit as another call.
 */
void activity_leave_call(struct activity *activity, uint64_t time, const char *name, int64_t result)
{
    bool began_unseen = activity->base == STATE_RUNNING && !activity->is_newborn;

    if (began_unseen) {
        reach_base(activity, time, STATE_SYSCALL, name);
        activity->call = name;
        activity->call_start = time_earlier(activity->call_start, time);
    } else {
        reach_base(activity, time, STATE_KERNEL, NULL);
    }
    end_call(activity, time, &result);
    activity->base = STATE_OWN_CODE;
    activity->is_newborn = false;
}

void activity_enter_handler(struct activity *activity, uint64_t time, enum thread_state state,
                            const char *name)
{
    close_interval(activity, time);

    /*
     * A fault or softirq cannot begin directly inside another, so the earlier one's exit is
     * missing.
     */
    if (activity->depth == MAX_NESTED_HANDLERS ||
        (state != STATE_IRQ && running_state(activity) == state))
        drop_handler(activity);
    activity->handlers[activity->depth++] = (struct handler){state, name, activity->held.count};
}

void activity_leave_handler(struct activity *activity, uint64_t time, enum thread_state state)
{
    size_t depth = activity->depth;

    while (depth > 0 && activity->handlers[depth - 1].state != state)
        depth--;
    close_interval(activity, time);
    if (depth == 0) {
        explain_held(activity, state, NULL);
        return;
    }
    while (activity->depth > depth)
        drop_handler(activity);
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

    /* A thread cannot be switched out during an interrupt, so the interrupt's exit is missing. */
    while (running_state(activity) == STATE_IRQ)
        drop_handler(activity);
    wait_from_now(activity, wait);
}

static enum thread_state state_before_switch_in(const struct activity *activity)
{
    if (activity->presence == PRESENCE_RUNNABLE)
        return STATE_CPU_WAIT;
    if (activity->presence != PRESENCE_OFF_CPU)
        return STATE_UNKNOWN;
    if (activity->wait == STATE_CPU_WAIT || activity->is_woken_early)
        return STATE_CPU_WAIT;
    /* No wake-up was seen, so we cannot tell when the sleep ended and the wait for a CPU began. */
    return STATE_WAITING;
}

void activity_switch_in(struct activity *activity, uint64_t time, int32_t cpu)
{
    if (!activity->context->scope->has_switches)
        return;
    close_interval_as(activity, time, state_before_switch_in(activity));
    activity->presence = PRESENCE_ON_CPU;
    activity->cpu = cpu;
    activity->is_woken_early = false;
}

void activity_take_signal(struct activity *activity, uint64_t time)
{
    if (running_state(activity) == STATE_FAULT)
        activity_leave_handler(activity, time, STATE_FAULT);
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
    activity_settle(activity, time_later(time, activity->since));
    activity->presence = PRESENCE_UNKNOWN;
    activity->depth = 0;
    activity->is_newborn = activity->is_woken_early = false;
    end_call(activity, activity->since, NULL);
    forget_base(activity);
    if (!activity->context->scope->has_switches)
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
    return running_state(activity) == STATE_IRQ || running_state(activity) == STATE_SOFTIRQ;
}

bool activity_may_be_stopped(const struct activity *activity)
{
    enum thread_state wait = activity->wait;
    bool is_stop = wait == STATE_RECORDER || wait == STATE_STOPPED || wait == STATE_WAITING;

    return activity->presence == PRESENCE_OFF_CPU && is_stop;
}
