#include "analyse/timeline/timeline.h"

#include <assert.h>
#include <string.h>

#include "analyse/timeline/activity.h"
#include "trace/decode.h"

enum {
    MAX_CPUS = 1 << 16,
};

struct tracked_thread {
    struct thread_figures *figures;
    struct activity *activity; /* NULL without kernel events, and once the thread has ended */
    bool is_listed;            /* in the pass's `known` */
    uint64_t shared_losses_seen;
};

struct cpu {
    bool has_events;
    bool is_idle;
    bool is_blind; /* it has had no event since it lost some */
    uint64_t last_time;
};

struct pass {
    struct timeline *timeline;
    VEC(struct tracked_thread) threads; /* by index */
    VEC(size_t) known;                  /* the threads of which a loss would make us know less */
    VEC(struct cpu) cpus;
    size_t blind_count;
    const char **call_names; /* by class */
    const struct trace_class *signal_class;
    bool has_probes_on_cpus;
    uint64_t shared_losses;
    uint64_t shared_loss_time;
    uint64_t first_cpu_time; /* or UINT64_MAX */
};

static const char *intern(struct timeline *timeline, const char *name)
{
    size_t length = strlen(name);
    char *copy = map_get(&timeline->names, name, length);

    if (!copy) {
        copy = arena_strdup(&timeline->arena, name);
        *map_slot(&timeline->names, copy, length) = copy;
    }
    return copy;
}

static void study_classes(struct pass *pass)
{
    const struct selection *selection = pass->timeline->selection;

    pass->call_names = xcalloc(selection->schema->classes.count, sizeof *pass->call_names);
    pass->has_probes_on_cpus = !selection->scope.has_kernel;
    VEC_EACH (class, &selection->schema->classes) {
        enum kernel_event kind = selection->tasks.kinds[(*class)->id];

        if (kind == KERNEL_SYSCALL_ENTRY || kind == KERNEL_SYSCALL_EXIT)
            pass->call_names[(*class)->id] = intern(pass->timeline, kernel_syscall_of(*class));
        if (kind == KERNEL_OTHER && !strcmp((*class)->name, KERNEL_PROVIDER ":signal_deliver"))
            pass->signal_class = *class;
        if (kind == NOT_A_KERNEL_EVENT && (*class)->names_thread)
            pass->has_probes_on_cpus = true;
    }
}

static void add_thread(struct pass *pass, const struct recorded_thread *thread, uint64_t time)
{
    struct timeline *timeline = pass->timeline;
    struct thread_figures *figures = arena_alloc(&timeline->arena, sizeof *figures);
    struct tracked_thread tracked = {figures, .shared_losses_seen = pass->shared_losses};

    figures->thread = figures->spans.thread = thread;
    if (timeline->scope->has_kernel) {
        figures->spans.time = &figures->time;
        tracked.activity = xcalloc(1, sizeof *tracked.activity);
        activity_start(tracked.activity, timeline, figures, time);
        activity_select(tracked.activity, time, selection_has_thread(timeline->selection, thread));
    }
    VEC_PUSH(&timeline->threads, figures);
    VEC_PUSH(&pass->threads, tracked);
}

static struct tracked_thread *find_tracked(const struct pass *pass,
                                           const struct recorded_thread *thread)
{
    assert(thread->index < pass->threads.count);
    return &pass->threads.items[thread->index];
}

/* After a loss, an open span's end may be among the lost, and a later end another span's. */
static void abandon_spans(struct pass *pass, struct tracked_thread *thread, uint64_t time)
{
    struct timeline *timeline = pass->timeline;

    if (thread->shared_losses_seen != pass->shared_losses)
        time = pass->shared_loss_time;
    thread->shared_losses_seen = pass->shared_losses;
    spans_abandon(&timeline->tree, &thread->figures->spans,
                  time < timeline->to ? time : timeline->to);
}

/* A thread that has exited, or whose id is another's, lived only until its last event. */
static uint64_t alive_until(const struct tracked_thread *thread, uint64_t time)
{
    const struct activity *activity = thread->activity;

    if (!activity || !thread->figures->thread->has_exited)
        return time;
    return activity->since > activity->last_seen ? activity->since : activity->last_seen;
}

static void end_thread(struct pass *pass, struct tracked_thread *thread, uint64_t time)
{
    abandon_spans(pass, thread, time);
    if (thread->activity)
        activity_finish(thread->activity, time);
    free(thread->activity);
    thread->activity = NULL;
}

/* For a change to the thread's activity. Returns NULL if there is no thread, or it has ended. */
TRACE_INLINE struct activity *learn_about(struct pass *pass, const struct recorded_thread *thread)
{
    struct tracked_thread *tracked = thread ? find_tracked(pass, thread) : NULL;

    if (!tracked)
        return NULL;
    if (!tracked->is_listed)
        VEC_PUSH(&pass->known, thread->index);
    tracked->is_listed = true;
    return tracked->activity;
}

static void select_again(struct pass *pass, const struct recorded_process *process, uint64_t time)
{
    VEC_EACH (thread, &process->threads) {
        struct tracked_thread *tracked = find_tracked(pass, *thread);
        bool is_selected = selection_has_thread(pass->timeline->selection, *thread);

        if (!tracked->activity)
            continue;

        uint64_t until = alive_until(tracked, time);
        activity_select(tracked->activity, until, is_selected);
        if (!is_selected)
            abandon_spans(pass, tracked, until);
    }
}

TRACE_INLINE struct cpu *find_cpu(struct pass *pass, int32_t number)
{
    if (number < 0 || number >= MAX_CPUS)
        return NULL;
    while (pass->cpus.count <= (size_t)number)
        VEC_PUSH(&pass->cpus, (struct cpu){0});
    return &pass->cpus.items[number];
}

static void set_blind(struct pass *pass, struct cpu *cpu, bool is_blind)
{
    pass->blind_count = pass->blind_count + is_blind - cpu->is_blind;
    cpu->is_blind = is_blind;
}

static void pass_cpu_time(struct pass *pass, struct cpu *cpu, uint64_t time, bool was_idle)
{
    struct timeline *timeline = pass->timeline;
    uint64_t start = cpu->has_events ? cpu->last_time : pass->first_cpu_time, end = time;

    if (!cpu->is_blind && timeline_clip(timeline, &start, &end))
        *(was_idle ? &timeline->idle_time : &timeline->busy_time) += end - start;
}

static void follow_idling(struct pass *pass, struct cpu *cpu, const struct trace_event *event,
                          enum kernel_event kind)
{
    uint32_t before = kind == KERNEL_SWITCH_IN ? trace_get_integer(event->fields, 4) : event->tid;
    uint32_t after =
        kind == KERNEL_SWITCH_OUT ? trace_get_integer(event->fields + 1, 4) : event->tid;

    if (event->time < pass->first_cpu_time)
        pass->first_cpu_time = event->time;
    pass_cpu_time(pass, cpu, event->time, before == KERNEL_IDLE_THREAD);
    cpu->has_events = true;
    cpu->is_idle = after == KERNEL_IDLE_THREAD;
}

static void follow_cpu(struct pass *pass, const struct trace_event *event, enum kernel_event kind)
{
    struct cpu *cpu = find_cpu(pass, event->cpu);

    if (!cpu)
        return;

    if (pass->timeline->scope->has_idle_time)
        follow_idling(pass, cpu, event, kind);
    cpu->last_time = event->time;
    if (cpu->is_blind)
        set_blind(pass, cpu, false);
}

/* Any thread may have run on the CPU since its last event, but those that are on another. */
static void take_cpu_loss(struct pass *pass, const struct trace_event *event)
{
    struct cpu *cpu = find_cpu(pass, event->cpu);
    size_t kept = 0;

    if (!cpu)
        return;
    if (event->time < pass->timeline->from || event->time > pass->timeline->to)
        pass->timeline->has_nearby_loss = true;
    VEC_EACH (index, &pass->known) {
        struct tracked_thread *thread = &pass->threads.items[*index];
        struct activity *activity = thread->activity;

        thread->is_listed = activity && activity->presence == PRESENCE_ON_CPU &&
                            activity->cpu != event->cpu && activity->cpu != TRACE_NO_CPU;
        if (thread->is_listed)
            pass->known.items[kept++] = *index;
        else if (activity)
            activity_forget(activity, thread->figures->thread->has_exited ? 0 : cpu->last_time);
    }
    pass->known.count = kept;
    cpu->has_events = true;
    cpu->last_time = event->time;
    set_blind(pass, cpu, trace_event_loss(event) > 0);
}

/* Only an observer needs the name of an interrupt or softirq. */
static const char *name_in_field(struct pass *pass, const struct trace_event *event, size_t field)
{
    struct trace_value values[TRACE_MAX_FIELDS];

    if (!pass->timeline->observer.interval)
        return NULL;
    trace_event_values(event, values);
    return intern(pass->timeline, values[field].string);
}

static void take_wakeup(struct pass *pass, const struct trace_event *event,
                        const struct task_step *step)
{
    const struct timeline *timeline = pass->timeline;
    struct activity *woken = learn_about(pass, step->other);
    const struct activity *waker = learn_about(pass, step->thread);
    uint64_t start = event->time, end = event->time;

    if (!woken)
        return;
    if (pass->blind_count == 0)
        activity_wake(woken, event->time);
    if (!timeline->observer.wakeup || !woken->is_selected || !timeline_clip(timeline, &start, &end))
        return;

    struct timeline_wakeup wakeup = {
        .time = event->time,
        .cpu = event->cpu,
        .woken = step->other,
        .waker = waker && waker->is_selected ? step->thread : NULL,
        .is_from_interrupt =
            event->tid == KERNEL_IDLE_THREAD || (waker && activity_is_interrupted(waker)),
    };
    timeline->observer.wakeup(timeline->observer.context, &wakeup);
}

/* Without this, a thread whose exit was lost would live to the end of the trace. */
static void take_free(struct pass *pass, const struct trace_event *event)
{
    struct recorded_thread *freed =
        tasks_find(&pass->timeline->selection->tasks, trace_get_integer(event->fields, 4),
                   trace_get_integer(event->fields + 4, 4));
    struct tracked_thread *tracked = freed ? find_tracked(pass, freed) : NULL;

    if (!tracked || !tracked->activity || freed->has_exited ||
        tracked->activity->presence != PRESENCE_UNKNOWN || !pass->timeline->scope->has_switches)
        return;
    tasks_mark_gone(freed);
    end_thread(pass, tracked, event->time);
}

static bool is_counted(const struct activity *activity, uint64_t time)
{
    return activity->is_selected && time >= activity->timeline->from &&
           time <= activity->timeline->to;
}

/* These read a field straight from the event where its place is fixed; see kernel_classes. */
static void take_event_on_cpu(struct pass *pass, struct activity *activity,
                              const struct trace_event *event, enum kernel_event kind)
{
    struct thread_counts *counts = &activity->figures->counts;
    uint64_t time = event->time;

    if (activity->presence != PRESENCE_ON_CPU || activity->cpu != event->cpu)
        activity_be_seen(activity, time, event->cpu);
    switch (kind) {
    case KERNEL_SYSCALL_ENTRY:
        activity_enter_call(activity, time, pass->call_names[event->class->id]);
        break;
    case KERNEL_SYSCALL_EXIT:
        activity_leave_call(activity, time, pass->call_names[event->class->id],
                            (int64_t)trace_get_integer(event->fields, 8));
        break;
    case KERNEL_FAULT_ENTRY:
        counts->faults += is_counted(activity, time);
        if (!event->fields[8])
            activity_reach_own_code(activity, time);
        activity_enter(activity, time, STATE_FAULT, NULL);
        break;
    case KERNEL_FAULT_EXIT:
        counts->major_faults += event->fields[0] && is_counted(activity, time);
        activity_leave(activity, time, STATE_FAULT);
        break;
    case KERNEL_IRQ_ENTRY:
        activity_enter(activity, time, STATE_IRQ, name_in_field(pass, event, 1));
        break;
    case KERNEL_IRQ_EXIT:
        activity_leave(activity, time, STATE_IRQ);
        break;
    case KERNEL_SOFTIRQ_ENTRY:
        activity_enter(activity, time, STATE_SOFTIRQ, name_in_field(pass, event, 0));
        break;
    case KERNEL_SOFTIRQ_EXIT:
        activity_leave(activity, time, STATE_SOFTIRQ);
        break;
    case KERNEL_SWITCH_OUT:
        *(event->fields[0] == KERNEL_WAITS_FOR_CPU ? &counts->preemptions : &counts->waits) +=
            is_counted(activity, time);
        activity_switch_out(activity, time, state_of_wait(event->fields[0]));
        if (pass->blind_count)
            activity_forget(activity, time);
        break;
    case KERNEL_EXIT:
        activity_exit(activity, time);
        break;
    default:
        break;
    }
}

static void take_kernel_event(struct pass *pass, const struct trace_event *event,
                              const struct task_step *step)
{
    enum kernel_event kind = step->kind;

    if (kind == KERNEL_FREE)
        take_free(pass, event);

    struct activity *activity = learn_about(pass, step->thread);
    if (kind != KERNEL_SNAPSHOT)
        follow_cpu(pass, event, kind);
    if (kind == KERNEL_WAKEUP)
        take_wakeup(pass, event, step);
    else if (kind == KERNEL_FORK && step->other && pass->blind_count == 0)
        activity_be_born(learn_about(pass, step->other));
    if (!activity)
        return;
    activity->last_seen = event->time;
    if (kind == KERNEL_SNAPSHOT)
        activity_take_snapshot(activity, event->time, state_of_wait(event->fields[4]));
    else if (kind == KERNEL_SWITCH_IN)
        activity_switch_in(activity, event->time, event->cpu);
    else if (event->class == pass->signal_class)
        activity_take_signal(activity, event->time);
    else if (kind != KERNEL_OTHER && kind != KERNEL_RENAME && kind != KERNEL_WAKEUP &&
             kind != KERNEL_FREE)
        take_event_on_cpu(pass, activity, event, kind);
    if (step->thread->is_gone)
        end_thread(pass, find_tracked(pass, step->thread), event->time);
}

/*
 * A probe shows its thread in its own code, but not that it stays there while a CPU is blind. At a
 * breakpoint, the recorder reads the time while the thread is stopped.
 */
static void take_probe(struct pass *pass, const struct trace_event *event,
                       const struct recorded_thread *thread)
{
    struct activity *activity = learn_about(pass, thread);

    if (!activity)
        return;
    activity->last_seen = event->time;
    if (pass->blind_count && activity->presence != PRESENCE_ON_CPU)
        return;
    if (!activity_may_be_stopped(activity))
        activity_be_seen(activity, event->time, event->cpu);
    if (activity->base != STATE_SYSCALL)
        activity_reach_own_code(activity, event->time);
}

/* A requested pair usually spans several automatic ones, so it begins first and ends last. */
static void match_spans(struct timeline *timeline, struct tracked_thread *thread,
                        const struct traced_probe *probe, uint64_t time)
{
    const struct pair_roles *automatic = &probe->automatic, *requested = &probe->requested;
    struct thread_spans *spans = &thread->figures->spans;
    bool is_paired = automatic->begins || automatic->ends || requested->begins || requested->ends;

    if (!is_paired)
        return;
    if (thread->activity) {
        activity_settle(thread->activity, time);
        spans->may_be_in_call = thread->activity->base != STATE_OWN_CODE;
    }
    if (automatic->ends)
        span_end(&timeline->tree, spans, automatic->ends, time);
    if (requested->ends)
        span_end(&timeline->tree, spans, requested->ends, time);
    if (requested->begins)
        span_begin(&timeline->tree, spans, requested->begins, time);
    if (automatic->begins)
        span_begin(&timeline->tree, spans, automatic->begins, time);
}

static void take_selected(struct pass *pass, const struct trace_event *event,
                          const struct recorded_thread *owner)
{
    struct timeline *timeline = pass->timeline;
    struct traced_probe *probe = timeline->table.by_class[event->class->id];

    if (probe) {
        probe->count++;
    } else if (!owner && (event->cpu == TRACE_NO_CPU || pass->has_probes_on_cpus)) {
        pass->shared_losses++;
        pass->shared_loss_time = event->time;
    }
    if (!owner)
        return;

    struct tracked_thread *thread = find_tracked(pass, owner);
    struct thread_figures *figures = thread->figures;
    if (*event->process)
        memcpy(figures->process, event->process, TRACE_NAME_SIZE);
    if (!probe || thread->shared_losses_seen != pass->shared_losses)
        abandon_spans(pass, thread, event->time);
    if (!probe) {
        figures->lost = add_saturating(figures->lost, trace_event_loss(event));
        if (!figures->is_shown)
            thread_figures_cover(figures, event->time, event->time);
        return;
    }
    thread_figures_cover(figures, event->time, event->time);
    figures->event_count++;
    match_spans(timeline, thread, probe, event->time);
}

static void follow_states(struct pass *pass, const struct trace_event *event,
                          const struct task_step *step)
{
    if (step->renamed && pass->timeline->selection->filter->processes.count)
        select_again(pass, step->renamed, event->time);
    if (step->kind != NOT_A_KERNEL_EVENT)
        take_kernel_event(pass, event, step);
    else if (event->class->id == TRACE_LOSS_CLASS)
        take_cpu_loss(pass, event);
    else
        take_probe(pass, event, step->thread);
}

static void finish(struct pass *pass, uint64_t last_time)
{
    struct timeline *timeline = pass->timeline;
    uint64_t end = trace_reader_end(timeline->selection->reader);

    end = end > last_time ? end : last_time;
    VEC_EACH (thread, &pass->threads) {
        struct thread_figures *figures = thread->figures;

        end_thread(pass, thread, alive_until(thread, end));
        if (!*figures->process)
            memcpy(figures->process, figures->thread->process->name, TRACE_NAME_SIZE);
    }
    VEC_EACH (cpu, &pass->cpus)
        if (cpu->has_events && timeline->scope->has_idle_time)
            pass_cpu_time(pass, cpu, end, cpu->is_idle);
    tasks_finish(&timeline->selection->tasks);
    timeline->to = end < timeline->to ? end : timeline->to;
    timeline->from = timeline->from < timeline->to ? timeline->from : timeline->to;
}

bool timeline_run(struct timeline *timeline, struct selection *selection,
                  const pair_requests *requests, const struct timeline_observer *observer,
                  struct error *error)
{
    const struct tasks *tasks = &selection->tasks;
    struct pass pass = {.timeline = timeline, .first_cpu_time = UINT64_MAX};
    struct trace_event event;
    struct task_step step;
    uint64_t last_time = 0;

    *timeline = (struct timeline){
        .selection = selection,
        .scope = &selection->scope,
        .tasks = tasks,
        .observer = observer ? *observer : (struct timeline_observer){0},
        .from = selection->filter->from,
        .to = selection->to,
        .tree.observer = &timeline->observer,
    };
    if (!probe_table_fill(&timeline->table, selection, requests, error))
        return false;
    study_classes(&pass);
    for (bool is_selected; selection_next_step(selection, &event, &step, &is_selected);) {
        last_time = event.time;
        while (pass.threads.count < tasks->threads.count)
            add_thread(&pass, tasks->threads.items[pass.threads.count], event.time);
        if (selection->scope.has_kernel)
            follow_states(&pass, &event, &step);
        if (!is_selected)
            continue;
        take_selected(&pass, &event, step.thread);
        if (timeline->observer.event)
            timeline->observer.event(timeline->observer.context, &event, step.thread);
    }
    finish(&pass, last_time);
    VEC_FREE(&pass.threads);
    VEC_FREE(&pass.known);
    VEC_FREE(&pass.cpus);
    free(pass.call_names);
    return true;
}

void timeline_end_at(struct timeline *timeline, uint64_t time)
{
    timeline->to = timeline->selection->to = time;
}

void timeline_free(struct timeline *timeline)
{
    VEC_EACH (figures, &timeline->threads) {
        thread_spans_free(&(*figures)->spans);
        VEC_FREE(&(*figures)->calls);
    }
    VEC_FREE(&timeline->threads);
    span_tree_free(&timeline->tree);
    probe_table_free(&timeline->table);
    map_free(&timeline->names);
    arena_free(&timeline->arena);
}
