#include "analyse/timeline/timeline.h"

#include <string.h>

#include "analyse/timeline/kernel-tracker.h"
#include "analyse/timeline/pairing.h"
#include "base/order.h"

enum {
    /* After so many, a reading goes on to the end, so that many pairs do not cost many readings. */
    MAX_EARLY_RESTARTS = 4,
};

enum pass_purpose {
    PASS_FINAL,
    PASS_TRIAL,  /* its results stand, unless it finds keys */
    PASS_SURVEY, /* only looks for keys */
    PASS_CENSUS, /* looks for keys, and lists the spans that never end */
};

/* What timeline_run() needs only while it reads. */
struct timeline_pass {
    struct timeline *timeline;
    struct thread_tracker threads;
    struct kernel_tracker kernel;
    struct pairing pairing;
    const uint32_t *probe_costs; /* by class id, or NULL */
    enum pass_purpose purpose;
    bool cpu_losses_hide_probes;
    bool should_stop;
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

static void settle(struct tracked_thread *thread, uint64_t time)
{
    if (thread->activity) {
        activity_settle(thread->activity, time);
        thread->figures->spans.may_be_in_call = thread->activity->base != STATE_OWN_CODE;
    }
}

static bool has_early_key(const struct timeline_pass *pass)
{
    return pass->purpose != PASS_FINAL && pass->pairing.settled &&
           pass->timeline->inferred_keys.count < MAX_EARLY_RESTARTS;
}

static void check_progress(struct timeline_pass *pass)
{
    bool has_nothing_to_find = pass->purpose == PASS_SURVEY && pass->pairing.open_count == 0;

    pass->should_stop = has_nothing_to_find || has_early_key(pass);
}

static void end_span(struct timeline_pass *pass, const struct span_hit *hit)
{
    struct span_tree *tree = &pass->timeline->tree;
    struct thread_pair *owner = thread_pair_of(hit->stack);
    struct open_span *span = matcher_find(&tree->matcher, hit, owner->thread->abandoned_at);

    if (!span) {
        owner->figures.unbegun++;
        return;
    }
    if (span->stack != hit->stack)
        settle(thread_tracker_find(&pass->threads, span->stack->thread), hit->event->time);
    span_end(tree, span, hit);
}

static void match_spans(struct timeline_pass *pass, struct tracked_thread *thread,
                        const struct trace_event *event)
{
    struct span_tree *tree = &pass->timeline->tree;
    const span_roles *roles = &pass->timeline->roles.by_class[event->class->id];
    struct trace_value values[TRACE_MAX_FIELDS];

    if (roles->count == 0)
        return;
    settle(thread, event->time);
    VEC_EACH (role, roles) {
        struct thread_pair *owner = spans_of_pair(tree, &thread->figures->spans, role->pair);
        struct span_hit hit = {&owner->stack, role, event, values};
        bool is_surveyed = pairing_is_surveying(&pass->pairing, role->pair);

        if (role->needs_values || is_surveyed)
            trace_event_values(event, values);
        if (is_surveyed && pairing_take(&pass->pairing, &hit))
            check_progress(pass);
        if (role->is_end)
            end_span(pass, &hit);
        else
            span_begin(tree, &hit);
    }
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
    match_spans(pass, thread, event);
    if (event->class->aborts)
        VEC_EACH (pair, &thread->figures->spans.pairs)
            span_stack_abort(&(*pair)->stack, event);
}

/* A probe takes its time whether or not it is selected. */
static void count_probe_cost(struct timeline_pass *pass, const struct trace_event *event,
                             const struct recorded_thread *thread)
{
    uint32_t cost = pass->probe_costs[event->class->id];

    if (cost && thread)
        probe_cost_take_hit(&pass->timeline->threads.items[thread->index]->spans.probe_cost,
                            event->time, cost);
}

static void take_mark(struct timeline_pass *pass, enum trace_mark mark, uint64_t time)
{
    if (mark == MARK_GAP) {
        thread_tracker_take_gap(&pass->threads, time);
        pairing_take_gap(&pass->pairing);
        check_progress(pass);
    } else if (mark == MARK_RESUME) {
        pass->threads.resume_time = time;
    }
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

    while (!pass->should_stop &&
           selection_next_step(timeline->selection, &event, &step, &is_selected)) {
        last_time = event.time;
        add_new_threads(pass, event.time);
        if (step.mark)
            take_mark(pass, step.mark, event.time);
        if (timeline->scope->has_kernel)
            kernel_tracker_take(&pass->kernel, &event, &step);
        if (pass->probe_costs)
            count_probe_cost(pass, &event, step.thread);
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

static void find_doubts(struct timeline_pass *pass)
{
    struct timeline *timeline = pass->timeline;
    struct selection *selection = timeline->selection;
    AUTO_FREE struct match_counts *by_pair = xcalloc(timeline->table.pairs.count, sizeof *by_pair);

    VEC_EACH (thread, &timeline->threads) {
        VEC_EACH (owner, &(*thread)->spans.pairs) {
            const struct span_figures *figures = &(*owner)->figures;

            match_counts_add(&by_pair[figures->pair->index], figures->durations.count,
                             figures->unbegun, figures->unended);
        }
    }
    VEC_EACH (pair, &timeline->table.pairs) {
        pairing_judge(&pass->pairing, *pair, &by_pair[(*pair)->index],
                      selection->lost || selection->gaps.count);
        if ((*pair)->doubt)
            VEC_PUSH(&selection->doubts, xasprintf("%s", (*pair)->doubt));
    }
}

/* Frees what one reading made. What it found for the next stays. */
static void clear(struct timeline *timeline)
{
    VEC_EACH (figures, &timeline->threads) {
        thread_spans_free(&(*figures)->spans);
        VEC_FREE(&(*figures)->calls);
    }
    VEC_FREE(&timeline->threads);
    for (size_t i = 0; timeline->tree.details && i < timeline->table.pairs.count; i++)
        span_details_free(&timeline->tree.details[i]);
    span_tree_free(&timeline->tree);
    role_table_free(&timeline->roles);
    probe_table_free(&timeline->table);
    name_pool_free(&timeline->names);
    arena_free(&timeline->arena);
    *timeline = (struct timeline){.inferred_keys = timeline->inferred_keys,
                                  .key_arena = timeline->key_arena,
                                  .unended = timeline->unended};
}

static int compare_descending(const void *left, const void *right)
{
    return compare_numbers(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* Reads the selection once, into a clear timeline, and adds any keys that it finds. */
static bool read_once(struct timeline *timeline, struct selection *selection,
                      const struct span_options *options, enum pass_purpose purpose,
                      struct error *error)
{
    struct probe_table *table = &timeline->table;

    timeline->selection = selection;
    timeline->scope = &selection->scope;
    timeline->tasks = &selection->tasks;
    timeline->window = (struct time_window){selection->filter->from, selection->to};
    if (!probe_table_fill(table, selection, &options->pairs, error) ||
        !role_table_fill(&timeline->roles, table, selection, options, &timeline->inferred_keys,
                         error))
        return false;
    timeline->tree = (struct span_tree){
        .observer = &timeline->observer,
        .options = options,
        .details = arena_alloc(&timeline->arena, table->pairs.count * sizeof(struct span_details)),
    };
    if (purpose == PASS_CENSUS) {
        timeline->unended.count = 0;
        timeline->tree.abandoned = &timeline->unended;
    } else if (timeline->observer.skips_unended) {
        VEC_SORT(&timeline->unended, compare_descending);
        timeline->tree.skipped = &timeline->unended;
    }

    struct timeline_pass pass = {
        .timeline = timeline,
        .threads.selection = selection,
        .threads.tree = &timeline->tree,
        .threads.context = {timeline->scope, &timeline->window, &timeline->observer},
        .probe_costs = probe_costs_by_class(selection, &timeline->arena),
        .purpose = purpose,
        .cpu_losses_hide_probes = has_probes_in_cpu_buffers(selection),
    };
    kernel_tracker_start(&pass.kernel, &pass.threads, &timeline->names);
    pairing_start(&pass.pairing, table);
    check_progress(&pass);

    uint64_t last_time = read_events(&pass);
    finish(&pass, time_later(last_time, trace_reader_end(selection->reader)));
    find_doubts(&pass);
    if (purpose != PASS_FINAL)
        pairing_list_keys(&pass.pairing, has_early_key(&pass) ? pass.pairing.settled : NULL,
                          &timeline->inferred_keys, &timeline->key_arena);
    pairing_free(&pass.pairing);
    VEC_EACH (pair, &table->pairs)
        span_details_finish(&timeline->tree.details[(*pair)->index], options->slowest);
    return true;
}

/* Reads the selection until a reading finds no more keys. */
static bool read_until_settled(struct timeline *timeline, struct selection *selection,
                               const struct span_options *options, enum pass_purpose purpose,
                               struct error *error)
{
    for (;;) {
        size_t known = timeline->inferred_keys.count;

        if (!read_once(timeline, selection, options, purpose, error))
            return false;
        if (timeline->inferred_keys.count == known)
            return true;
        clear(timeline);
        if (!selection_reopen(selection, error))
            return false;
    }
}

bool timeline_run(struct timeline *timeline, struct selection *selection,
                  const struct span_options *options, const struct timeline_observer *observer,
                  struct error *error)
{
    *timeline = (struct timeline){0};
    if (!observer)
        return read_until_settled(timeline, selection, options, PASS_TRIAL, error);

    /* An observer cannot take back what it was told, and may hold pointers into the selection. */
    struct selection second = {0};
    enum pass_purpose purpose = observer->skips_unended ? PASS_CENSUS : PASS_SURVEY;
    bool ok = selection_open(&second, selection->path, selection->filter, error) &&
              read_until_settled(timeline, &second, options, purpose, error);
    clear(timeline);
    selection_close(&second);
    timeline->observer = *observer;
    return ok && read_once(timeline, selection, options, PASS_FINAL, error);
}

void timeline_end_at(struct timeline *timeline, uint64_t time)
{
    timeline->window.to = timeline->selection->to = time;
}

void timeline_free(struct timeline *timeline)
{
    clear(timeline);
    VEC_FREE(&timeline->inferred_keys);
    VEC_FREE(&timeline->unended);
    arena_free(&timeline->key_arena);
}
