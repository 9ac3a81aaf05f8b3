#include "analyse/timeline/timeline.h"

#include <string.h>

#include "analyse/timeline/kernel-tracker.h"

/* What timeline_run() needs only while it reads. */
struct timeline_pass {
    struct timeline *timeline;
    struct thread_tracker threads;
    struct kernel_tracker kernel;
    bool cpu_losses_hide_probes;
};

/* Whether a CPU's buffer may hold probes, so that a loss on that CPU may have dropped some. */
static bool has_probes_in_cpu_buffers(const struct selection *selection)
{
    if (!selection->scope.has_kernel)
        return true;
    VEC_EACH (class, &selection->schema->classes)
        if ((*class)->names_thread && selection->tasks.kinds[(*class)->id] == NOT_A_KERNEL_EVENT)
            return true;
    return false;
}

/* Starts to track the threads that the latest event introduced. */
static void add_new_threads(struct timeline_pass *pass, uint64_t time)
{
    struct timeline *timeline = pass->timeline;

    while (timeline->threads.count < timeline->tasks->threads.count) {
        struct thread_figures *figures = arena_alloc(&timeline->arena, sizeof *figures);

        figures->thread = timeline->tasks->threads.items[timeline->threads.count];
        figures->spans.thread = figures->thread;
        thread_tracker_add(&pass->threads, figures, time);
        VEC_PUSH(&timeline->threads, figures);
    }
}

/* A requested pair usually encloses automatic ones, so it begins first and ends last. */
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

static void take_process_name(struct thread_figures *figures, const struct trace_event *event)
{
    if (*event->process)
        memcpy(figures->process, event->process, TRACE_NAME_SIZE);
}

/* `owner` is NULL for a loss from a buffer that threads share. */
static void take_loss(struct timeline_pass *pass, const struct trace_event *event,
                      const struct recorded_thread *owner)
{
    if (!owner) {
        if (event->cpu == TRACE_NO_CPU || pass->cpu_losses_hide_probes)
            thread_tracker_take_shared_loss(&pass->threads, event->time);
        return;
    }

    struct tracked_thread *thread = thread_tracker_find(&pass->threads, owner);
    struct thread_figures *figures = thread->figures;
    take_process_name(figures, event);
    thread_tracker_abandon_spans(&pass->threads, thread, event->time);
    figures->lost = add_saturating(figures->lost, trace_event_loss(event));
    if (!figures->is_shown)
        thread_figures_extend(figures, event->time, event->time);
}

/* Counts a probe or kernel event. `owner` is NULL if it is in no traced thread. */
static void take_event(struct timeline_pass *pass, const struct trace_event *event,
                       const struct recorded_thread *owner)
{
    struct traced_probe *probe = pass->timeline->table.by_class[event->class->id];

    probe->count++;
    if (!owner)
        return;

    struct tracked_thread *thread = thread_tracker_find(&pass->threads, owner);
    take_process_name(thread->figures, event);
    thread_tracker_check_losses(&pass->threads, thread);
    thread_figures_extend(thread->figures, event->time, event->time);
    thread->figures->event_count++;
    match_spans(pass->timeline, thread, probe, event->time);
}

/* Returns the time of the last event, or 0 if there is none. */
static uint64_t read_events(struct timeline_pass *pass)
{
    struct timeline *timeline = pass->timeline;
    const struct timeline_observer *observer = &timeline->observer;
    struct trace_event event;
    struct task_step step;
    uint64_t last_time = 0;
    bool is_selected;

    while (selection_next_step(timeline->selection, &event, &step, &is_selected)) {
        last_time = event.time;
        add_new_threads(pass, event.time);
        if (timeline->scope->has_kernel)
            kernel_tracker_take(&pass->kernel, &event, &step);
        if (!is_selected)
            continue;
        if (event.class->id == TRACE_LOSS_CLASS)
            take_loss(pass, &event, step.thread);
        else
            take_event(pass, &event, step.thread);
        if (observer->event)
            observer->event(observer->context, &event, step.thread);
    }
    return last_time;
}

static void finish(struct timeline_pass *pass, uint64_t end)
{
    struct timeline *timeline = pass->timeline;
    struct time_window *window = &timeline->window;

    thread_tracker_finish(&pass->threads, end);
    VEC_EACH (each, &timeline->threads) {
        struct thread_figures *figures = *each;

        if (!*figures->process)
            memcpy(figures->process, figures->thread->process->name, TRACE_NAME_SIZE);
    }
    cpu_usage_finish(&pass->kernel.cpus, end);
    timeline->idle_time = pass->kernel.cpus.idle_time;
    timeline->busy_time = pass->kernel.cpus.busy_time;
    timeline->has_loss_outside_window = pass->kernel.has_loss_outside_window;
    kernel_tracker_free(&pass->kernel);
    tasks_finish(&timeline->selection->tasks);
    window->to = time_earlier(window->to, end);
    window->from = time_earlier(window->from, window->to);
}

bool timeline_run(struct timeline *timeline, struct selection *selection,
                  const pair_requests *requests, const struct timeline_observer *observer,
                  struct error *error)
{
    *timeline = (struct timeline){
        .selection = selection,
        .scope = &selection->scope,
        .tasks = &selection->tasks,
        .observer = observer ? *observer : (struct timeline_observer){0},
        .window = {selection->filter->from, selection->to},
        .tree.observer = &timeline->observer,
    };
    if (!probe_table_fill(&timeline->table, selection, requests, error))
        return false;

    struct timeline_pass pass = {
        .timeline = timeline,
        .threads.selection = selection,
        .threads.tree = &timeline->tree,
        .threads.context = {timeline->scope, &timeline->window, &timeline->observer},
        .cpu_losses_hide_probes = has_probes_in_cpu_buffers(selection),
    };
    kernel_tracker_start(&pass.kernel, &pass.threads, &timeline->names);

    uint64_t last_time = read_events(&pass);
    finish(&pass, time_later(last_time, trace_reader_end(selection->reader)));
    return true;
}

void timeline_end_at(struct timeline *timeline, uint64_t time)
{
    timeline->window.to = timeline->selection->to = time;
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
    name_pool_free(&timeline->names);
    arena_free(&timeline->arena);
}
