/* The numbers of the fields that are read here are those of kernel_classes in trace/kernel.c. */
#include "analyse/timeline/kernel-tracker.h"

#include <string.h>

void kernel_tracker_start(struct kernel_tracker *tracker, struct thread_tracker *threads,
                          struct name_pool *names)
{
    const struct selection *selection = threads->selection;

    *tracker = (struct kernel_tracker){
        .threads = threads,
        .names = names,
        .call_names = xcalloc(selection->schema->classes.count, sizeof *tracker->call_names),
    };
    cpu_usage_start(&tracker->cpus, threads->context.window, selection->scope.has_idle_time);
    VEC_EACH (each, &selection->schema->classes) {
        const struct trace_class *class = *each;
        enum kernel_event kind = selection->tasks.kinds[class->id];

        if (kind == KERNEL_SYSCALL_ENTRY || kind == KERNEL_SYSCALL_EXIT)
            tracker->call_names[class->id] = name_pool_intern(names, kernel_syscall_of(class));
        if (kind == KERNEL_OTHER && !strcmp(class->name, KERNEL_PROVIDER ":signal_deliver"))
            tracker->signal_class = class;
    }
}

void kernel_tracker_free(struct kernel_tracker *tracker)
{
    cpu_usage_free(&tracker->cpus);
    VEC_FREE(&tracker->known_threads);
    free(tracker->call_names);
}

/*
 * Returns the activity of a thread whose state is about to become known, and lists the thread so
 * that a later loss resets that state. Returns NULL if `thread` is NULL or has ended.
 */
static struct activity *activity_to_update(struct kernel_tracker *tracker,
                                           const struct recorded_thread *thread)
{
    if (!thread)
        return NULL;

    struct tracked_thread *tracked = thread_tracker_find(tracker->threads, thread);
    if (tracked->is_paused)
        thread_tracker_resume(tracker->threads, tracked);
    if (!tracked->has_known_state)
        VEC_PUSH(&tracker->known_threads, thread->index);
    tracked->has_known_state = true;
    return tracked->activity;
}

static bool runs_on_another_cpu(const struct activity *activity, int32_t cpu)
{
    return activity->presence == PRESENCE_ON_CPU && activity->cpu != TRACE_NO_CPU &&
           activity->cpu != cpu;
}

/*
 * Any thread may have run on the CPU while it was losing events, so the state of each becomes
 * unknown. Only a thread that is running on another CPU keeps its state.
 */
static void take_loss(struct kernel_tracker *tracker, const struct trace_event *event)
{
    uint64_t gap_start;
    size_t kept = 0;

    if (!cpu_usage_take_loss(&tracker->cpus, event, &gap_start))
        return;
    if (!window_has(tracker->threads->context.window, event->time))
        tracker->has_loss_outside_window = true;
    VEC_EACH (index, &tracker->known_threads) {
        struct tracked_thread *thread = &tracker->threads->threads.items[*index];
        struct activity *activity = thread->activity;

        if (activity && runs_on_another_cpu(activity, event->cpu)) {
            tracker->known_threads.items[kept++] = *index;
            continue;
        }
        thread->has_known_state = false;
        /* A thread that has exited may be dead by now, so the gap must not lengthen its life. */
        if (activity)
            activity_forget(activity, thread->figures->thread->has_exited ? 0 : gap_start);
    }
    tracker->known_threads.count = kept;
}

/* Call this before the thread's activity learns of the wake-up. */
static void note_wait(const struct activity *woken, const struct recorded_thread *waker,
                      uint64_t time)
{
    bool is_waiting = woken->presence == PRESENCE_OFF_CPU && woken->wait != STATE_CPU_WAIT;

    if (is_waiting && woken->wait != STATE_RECORDER)
        spans_add_wait(&woken->figures->spans,
                       &(struct span_wait){time - woken->since, woken->wait, waker});
}

static void take_wakeup(struct kernel_tracker *tracker, const struct trace_event *event,
                        const struct task_step *step)
{
    const struct activity_context *context = &tracker->threads->context;
    struct activity *woken = activity_to_update(tracker, step->other);
    const struct activity *waker = activity_to_update(tracker, step->thread);

    if (!woken)
        return;
    if (waker && !activity_is_interrupted(waker))
        note_wait(woken, step->thread, event->time);
    if (tracker->cpus.cpus_in_gap == 0)
        activity_wake(woken, event->time);
    if (!context->observer->wakeup || !woken->is_selected)
        return;
    if (!window_has(context->window, event->time))
        return;

    struct timeline_wakeup wakeup = {
        .time = event->time,
        .cpu = event->cpu,
        .woken = step->other,
        .waker = waker && waker->is_selected ? step->thread : NULL,
        .is_from_interrupt =
            event->tid == KERNEL_IDLE_THREAD || (waker && activity_is_interrupted(waker)),
    };
    context->observer->wakeup(context->observer->context, &wakeup);
}

/* Ends a thread whose exit event was lost, which would otherwise live to the end of the trace. */
static void take_process_free(struct kernel_tracker *tracker, const struct trace_event *event)
{
    struct selection *selection = tracker->threads->selection;
    uint32_t pid = trace_event_number(event, 0), tid = trace_event_number(event, 1);
    struct recorded_thread *freed = tasks_find(&selection->tasks, pid, tid);

    if (!freed || freed->has_exited || !selection->scope.has_switches)
        return;

    struct tracked_thread *tracked = thread_tracker_find(tracker->threads, freed);
    if (!tracked->activity || tracked->activity->presence != PRESENCE_UNKNOWN)
        return;
    tasks_mark_gone(freed);
    thread_tracker_end_thread(tracker->threads, tracked, event->time);
}

/* Returns the name of an interrupt or softirq, or NULL if no observer would be told of it. */
static const char *handler_name(struct kernel_tracker *tracker, const struct trace_event *event,
                                size_t field)
{
    struct trace_value values[TRACE_MAX_FIELDS];

    if (!tracker->threads->context.observer->interval)
        return NULL;
    trace_event_values(event, values);
    return name_pool_intern(tracker->names, values[field].string);
}

/* Adds one to a count of the thread's, unless the filters leave out the thread or this time. */
static void count_if_selected(const struct activity *activity, uint64_t time, uint64_t *count)
{
    if (activity->is_selected && window_has(activity->context->window, time))
        ++*count;
}

static void take_fault_entry(struct activity *activity, const struct trace_event *event)
{
    bool is_in_kernel = trace_event_number(event, 1);

    count_if_selected(activity, event->time, &activity->figures->counts.faults);
    if (!is_in_kernel)
        activity_reach_own_code(activity, event->time);
    activity_enter_handler(activity, event->time, STATE_FAULT, NULL);
}

static void take_fault_exit(struct activity *activity, const struct trace_event *event)
{
    bool is_major = trace_event_number(event, 0);

    if (is_major)
        count_if_selected(activity, event->time, &activity->figures->counts.major_faults);
    activity_leave_handler(activity, event->time, STATE_FAULT);
}

static void take_switch_out(const struct kernel_tracker *tracker, struct activity *activity,
                            const struct trace_event *event)
{
    struct thread_counts *counts = &activity->figures->counts;
    unsigned wait = trace_event_number(event, 0);

    count_if_selected(activity, event->time,
                      wait == KERNEL_WAITS_FOR_CPU ? &counts->preemptions : &counts->waits);
    activity_switch_out(activity, event->time, state_of_wait(wait));
    if (tracker->cpus.cpus_in_gap > 0)
        activity_forget(activity, event->time);
}

/* Takes an event that proves that its thread is on the event's CPU. */
static void take_event_on_cpu(struct kernel_tracker *tracker, struct activity *activity,
                              const struct trace_event *event, enum kernel_event kind)
{
    const char *call = tracker->call_names[event->class->id];
    uint64_t time = event->time;

    activity_seen_on_cpu(activity, time, event->cpu);
    switch (kind) {
    case KERNEL_SYSCALL_ENTRY:
        activity_enter_call(activity, time, call);
        break;
    case KERNEL_SYSCALL_EXIT:
        activity_leave_call(activity, time, call, (int64_t)trace_event_number(event, 0));
        break;
    case KERNEL_FAULT_ENTRY:
        take_fault_entry(activity, event);
        break;
    case KERNEL_FAULT_EXIT:
        take_fault_exit(activity, event);
        break;
    case KERNEL_IRQ_ENTRY:
        activity_enter_handler(activity, time, STATE_IRQ, handler_name(tracker, event, 1));
        break;
    case KERNEL_IRQ_EXIT:
        activity_leave_handler(activity, time, STATE_IRQ);
        break;
    case KERNEL_SOFTIRQ_ENTRY:
        activity_enter_handler(activity, time, STATE_SOFTIRQ, handler_name(tracker, event, 0));
        break;
    case KERNEL_SOFTIRQ_EXIT:
        activity_leave_handler(activity, time, STATE_SOFTIRQ);
        break;
    case KERNEL_SWITCH_OUT:
        take_switch_out(tracker, activity, event);
        break;
    case KERNEL_EXIT:
        activity_exit(activity, time);
        break;
    default:
        break;
    }
}

/* Updates the activity of the thread in which a kernel event happened. */
static void take_own_event(struct kernel_tracker *tracker, struct activity *activity,
                           const struct trace_event *event, enum kernel_event kind)
{
    activity->last_seen = event->time;
    switch (kind) {
    case KERNEL_SNAPSHOT:
        activity_take_snapshot(activity, event->time, state_of_wait(trace_event_number(event, 1)));
        break;
    case KERNEL_SWITCH_IN:
        activity_switch_in(activity, event->time, event->cpu);
        break;
    case KERNEL_OTHER:
        if (event->class == tracker->signal_class)
            activity_take_signal(activity, event->time);
        break;
    case KERNEL_RENAME:
    case KERNEL_WAKEUP:
    case KERNEL_FREE:
        break;
    default:
        take_event_on_cpu(tracker, activity, event, kind);
    }
}

static void take_kernel_event(struct kernel_tracker *tracker, const struct trace_event *event,
                              const struct task_step *step)
{
    enum kernel_event kind = step->kind;

    if (kind == KERNEL_FREE)
        take_process_free(tracker, event);

    struct activity *activity = activity_to_update(tracker, step->thread);
    if (kind != KERNEL_SNAPSHOT)
        cpu_usage_take_event(&tracker->cpus, event, kind);
    if (kind == KERNEL_WAKEUP)
        take_wakeup(tracker, event, step);
    if (kind == KERNEL_FORK && step->other && tracker->cpus.cpus_in_gap == 0)
        activity_forked(activity_to_update(tracker, step->other));
    if (!activity)
        return;
    take_own_event(tracker, activity, event, kind);
    if (step->thread->is_gone)
        thread_tracker_end_thread(tracker->threads,
                                  thread_tracker_find(tracker->threads, step->thread), event->time);
}

/* A probe shows that its thread is running its own code. */
static void take_probe(struct kernel_tracker *tracker, const struct trace_event *event,
                       const struct recorded_thread *thread)
{
    struct activity *activity = activity_to_update(tracker, thread);

    if (!activity)
        return;
    activity->last_seen = event->time;
    /* The thread may be on a CPU that is losing events, and then we would not see it leave. */
    if (tracker->cpus.cpus_in_gap > 0 && activity->presence != PRESENCE_ON_CPU)
        return;
    /* For a probe that is a breakpoint, the recorder reads the time while the thread is stopped. */
    if (!activity_may_be_stopped(activity))
        activity_seen_on_cpu(activity, event->time, event->cpu);
    if (activity->base != STATE_SYSCALL)
        activity_reach_own_code(activity, event->time);
}

void kernel_tracker_take(struct kernel_tracker *tracker, const struct trace_event *event,
                         const struct task_step *step)
{
    if (step->renamed && tracker->threads->selection->filter->processes.count)
        thread_tracker_reselect(tracker->threads, step->renamed, event->time);
    if (step->kind != NOT_A_KERNEL_EVENT)
        take_kernel_event(tracker, event, step);
    else if (step->mark == MARK_GAP)
        cpu_usage_pause(&tracker->cpus, event->time);
    else if (event->class->id == TRACE_LOSS_CLASS)
        take_loss(tracker, event);
    else
        take_probe(tracker, event, step->thread);
}
