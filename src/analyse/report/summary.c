#include "analyse/report/summary.h"

#include <string.h>

#include "base/order.h"
#include "base/text.h"

static int compare_probes(const void *left, const void *right)
{
    const struct traced_probe *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers(b->count, a->count) ?: strcmp(a->name, b->name);
}

static int compare_threads(const void *left, const void *right)
{
    const struct thread_figures *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers(split_scheduled(&b->time), split_scheduled(&a->time))
               ?: compare_numbers(b->event_count, a->event_count)
               ?: compare_numbers(a->thread->process->pid, b->thread->process->pid)
               ?: compare_numbers(a->thread->tid, b->thread->tid)
               ?: compare_numbers(a->thread->index, b->thread->index);
}

static int compare_spans(const void *left, const void *right)
{
    const struct span_figures *a = left, *b = right;

    return compare_numbers(b->times.total, a->times.total) ?: strcmp(a->pair->name, b->pair->name);
}

static void total_spans(struct summary *summary)
{
    size_t pair_count = summary->timeline.table.pairs.count;
    AUTO_FREE struct span_figures *totals = xcalloc(pair_count, sizeof *totals);

    VEC_EACH (thread, &summary->threads) {
        VEC_EACH (owner, &(*thread)->spans.pairs) {
            struct span_figures *figures = &(*owner)->figures;

            distribution_finish(&figures->durations);
            calls_finish(&figures->calls);
            totals[figures->pair->index].pair = figures->pair;
            span_figures_merge(&totals[figures->pair->index], figures);
        }
    }
    for (size_t i = 0; i < pair_count; i++) {
        distribution_finish(&totals[i].durations);
        calls_finish(&totals[i].calls);
        if (totals[i].pair)
            VEC_PUSH(&summary->spans, totals[i]);
    }
    VEC_SORT(&summary->spans, compare_spans);
}

enum interest {
    NAMED_BY_USER,
    LABELLED,
    PLAIN,
    INTEREST_COUNT,
};

static enum interest interest_of(const struct summary *summary, const struct span_figures *figures)
{
    const struct pair *pair = figures->pair;

    if (!pair_has_label(pair) || pair->doubt)
        return PLAIN;
    return summary_has_label_option(summary, pair) ? NAMED_BY_USER : LABELLED;
}

static void feature_spans(struct summary *summary)
{
    for (enum interest interest = 0; interest < INTEREST_COUNT; interest++)
        VEC_EACH (figures, &summary->spans)
            if (interest_of(summary, figures) == interest)
                VEC_PUSH(&summary->featured, figures);
}

static void add_usage(struct kernel_usage *usage, const struct thread_figures *thread)
{
    split_add(&usage->time, &thread->time);
    calls_merge(&usage->calls, &thread->calls);
    usage->counts.faults += thread->counts.faults;
    usage->counts.major_faults += thread->counts.major_faults;
    usage->counts.waits += thread->counts.waits;
    usage->counts.preemptions += thread->counts.preemptions;
}

static void total_threads(struct summary *summary)
{
    summary->by_process =
        xcalloc(summary->timeline.tasks->processes.count, sizeof *summary->by_process);
    VEC_EACH (each, &summary->timeline.threads) {
        struct thread_figures *thread = *each;
        struct process_summary *process = &summary->by_process[thread->thread->process->index];

        if (!thread->is_shown)
            continue;
        if (process->thread_count++ == 0 || thread->start < process->start)
            process->start = thread->start;
        process->end = thread->end > process->end ? thread->end : process->end;
        add_usage(&process->usage, thread);
        add_usage(&summary->usage, thread);
        calls_finish(&thread->calls);
        VEC_PUSH(&summary->threads, thread);
    }
    calls_finish(&summary->usage.calls);
    VEC_SORT(&summary->threads, compare_threads);
}

/*
 * Lists the shown processes in tree order. It does not recurse, since a chain of forks can be long
 * enough to overflow the stack.
 */
static void order_processes(struct summary *summary)
{
    struct links {
        const struct recorded_process *first_child;
        const struct recorded_process *next_sibling;
    };
    const struct tasks *tasks = summary->timeline.tasks;
    AUTO_FREE struct links *links = xcalloc(tasks->processes.count, sizeof *links);
    const struct recorded_process *at = NULL;

    for (size_t i = tasks->processes.count; i-- > 0;) {
        const struct recorded_process *process = tasks->processes.items[i];
        const struct recorded_process **first =
            process->parent ? &links[process->parent->index].first_child : &at;

        links[i].next_sibling = *first;
        *first = process;
    }
    while (at) {
        struct process_summary *own = &summary->by_process[at->index];
        const struct process_summary *above =
            at->parent ? &summary->by_process[at->parent->index] : NULL;

        own->process = at;
        own->parent = above && above->thread_count == 0 ? above->parent : above;
        own->depth = own->parent ? own->parent->depth + 1 : 0;
        calls_finish(&own->usage.calls);
        if (own->thread_count)
            VEC_PUSH(&summary->processes, own);

        const struct recorded_process *next = links[at->index].first_child;
        for (; !next && at; at = at->parent)
            next = links[at->index].next_sibling;
        at = next;
    }
}

static void write_notes(struct summary *summary)
{
    const struct scope *scope = &summary->selection->scope;
    const uint64_t *time_in = summary->usage.time.in;

    VEC_EACH (note, &scope->notes)
        VEC_PUSH(&summary->notes, *note);
    if (summary->selection->lost)
        return;
    if (summary->timeline.has_loss_outside_window && time_in[STATE_UNKNOWN])
        VEC_PUSH(&summary->notes, "Events were lost before or just after this part of the trace.");
    if (scope->has_wait_causes && time_in[STATE_WAITING] > split_total(&summary->usage.time) / 100)
        VEC_PUSH(&summary->notes, "A wait whose wake-up the kernel did not report has an unknown "
                                  "cause, since any part of it may be for a CPU.");
}

bool summarise(struct summary *summary, struct selection *selection,
               const struct span_options *options, const struct timeline_observer *observer,
               struct error *error)
{
    struct timeline *timeline = &summary->timeline;

    summary->selection = selection;
    if (!timeline_run(timeline, selection, options, observer, error))
        return false;
    summary->start = trace_reader_start(selection->reader) + timeline->window.from;
    summary->duration = timeline->window.to - timeline->window.from;
    VEC_EACH (probe, &timeline->table.probes)
        summary->event_count += (*probe)->count;
    total_threads(summary);
    order_processes(summary);
    total_spans(summary);
    feature_spans(summary);
    write_notes(summary);
    VEC_SORT(&timeline->table.probes, compare_probes);
    return true;
}

const struct span_details *summary_details(const struct summary *summary, const struct pair *pair)
{
    return &summary->timeline.tree.details[pair->index];
}

bool summary_has_label_option(const struct summary *summary, const struct pair *pair)
{
    VEC_EACH (request, &summary->timeline.tree.options->labels)
        if (text_equal(request->span, pair->name))
            return true;
    return false;
}

bool summary_knows_probe_costs(const struct summary *summary)
{
    return trace_schema_property(summary->selection->schema, "slow_probes");
}

double span_figures_probe_share(const struct span_figures *figures)
{
    return figures->probe_cost ? (double)figures->probe_cost / figures->durations.sum : 0;
}

double summary_rate(const struct summary *summary, uint64_t count)
{
    uint64_t recorded =
        summary->duration - time_earlier(summary->selection->gap_time, summary->duration);

    return recorded ? (double)count * NANOSECONDS_PER_SECOND / (double)recorded : 0;
}

void summary_free(struct summary *summary)
{
    VEC_EACH (process, &summary->processes)
        VEC_FREE(&(*process)->usage.calls);
    VEC_EACH (figures, &summary->spans)
        span_figures_free(figures);
    VEC_FREE(&summary->usage.calls);
    VEC_FREE(&summary->notes);
    VEC_FREE(&summary->processes);
    VEC_FREE(&summary->threads);
    VEC_FREE(&summary->spans);
    VEC_FREE(&summary->featured);
    free(summary->by_process);
    timeline_free(&summary->timeline);
}
