#include "analyse/summary.h"

#include <string.h>

enum {
    THREAD_CACHE_SIZE = 256,
};

struct pass {
    struct summary *summary;
    struct thread_summary *recent[THREAD_CACHE_SIZE];
    uint64_t shared_losses;
    uint64_t last_time;
};

static struct thread_summary *find_thread(struct pass *pass, const struct trace_event *event)
{
    struct summary *summary = pass->summary;
    struct thread_summary **recent = &pass->recent[event->tid % THREAD_CACHE_SIZE];
    struct thread_key key = {event->pid, event->tid};

    if (*recent && (*recent)->key.tid == key.tid && (*recent)->key.pid == key.pid)
        return *recent;

    struct thread_summary *thread =
        map_get(&summary->threads_by_key, (const char *)&key, sizeof key);
    if (!thread) {
        thread = arena_alloc(&summary->arena, sizeof *thread);
        thread->key = key;
        *map_slot(&summary->threads_by_key, (const char *)&thread->key, sizeof key) = thread;
        VEC_PUSH(&summary->threads, thread);
    }
    return *recent = thread;
}

/* After a loss, an open span's end may be among the lost, and a later end another span's. */
static void take_event(struct pass *pass, const struct trace_event *event)
{
    struct summary *summary = pass->summary;
    struct traced_probe *probe = summary->table.by_class[event->class->id];

    pass->last_time = event->time;
    if (!probe && trace_loss_is_shared(event)) {
        pass->shared_losses++;
        return;
    }

    struct thread_summary *thread = find_thread(pass, event);
    if (*event->process)
        memcpy(thread->process, event->process, TRACE_NAME_SIZE);
    if (!probe || thread->shared_losses_seen != pass->shared_losses) {
        spans_abandon(&summary->tree, &thread->spans);
        thread->shared_losses_seen = pass->shared_losses;
    }
    if (!probe) {
        thread->lost = add_saturating(thread->lost, trace_event_loss(event));
        return;
    }
    probe->count++;
    thread->event_count++;
    if (probe->ends)
        span_end(&summary->tree, &thread->spans, probe->ends, event->time);
    if (probe->begins)
        span_begin(&summary->tree, &thread->spans, probe->begins, event->time);
}

static int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

static int compare_probes(const void *left, const void *right)
{
    const struct traced_probe *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers(b->count, a->count) ?: strcmp(a->name, b->name);
}

static int compare_threads(const void *left, const void *right)
{
    const struct thread_summary *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers(b->event_count, a->event_count)
               ?: compare_numbers(a->key.pid, b->key.pid)
                      ?: compare_numbers(a->key.tid, b->key.tid);
}

static int compare_spans(const void *left, const void *right)
{
    const struct span_figures *a = left, *b = right;

    return compare_numbers(b->times.total, a->times.total) ?: strcmp(a->pair->name, b->pair->name);
}

#define SORT(vec, compare)                                                                         \
    ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

static void total_spans(struct summary *summary)
{
    AUTO_FREE struct span_figures *totals = xcalloc(summary->table.pairs.count, sizeof *totals);

    VEC_EACH (thread, &summary->threads) {
        spans_abandon(&summary->tree, &(*thread)->spans);
        VEC_EACH (owner, &(*thread)->spans.pairs) {
            struct span_figures *figures = &(*owner)->figures;

            distribution_finish(&figures->durations);
            totals[figures->pair->index].pair = figures->pair;
            span_figures_merge(&totals[figures->pair->index], figures);
        }
    }
    for (size_t i = 0; i < summary->table.pairs.count; i++) {
        distribution_finish(&totals[i].durations);
        if (totals[i].pair)
            VEC_PUSH(&summary->spans, totals[i]);
    }
    SORT(&summary->spans, compare_spans);
}

static void total_threads(struct summary *summary)
{
    struct map pids = {0};

    VEC_EACH (thread, &summary->threads) {
        *map_slot(&pids, (const char *)&(*thread)->key.pid, sizeof(uint32_t)) = *thread;
        summary->event_count += (*thread)->event_count;
    }
    summary->process_count = pids.count;
    map_free(&pids);
    SORT(&summary->threads, compare_threads);
}

static void set_period(struct summary *summary, uint64_t last_time)
{
    const struct selection *selection = summary->selection;
    uint64_t from = selection->filter->from, end = trace_reader_end(selection->reader);

    end = end > last_time ? end : last_time;
    end = end < selection->filter->to ? end : selection->filter->to;
    from = from < end ? from : end;
    summary->start = trace_reader_start(selection->reader) + from;
    summary->duration = end - from;
}

bool summarise(struct summary *summary, struct selection *selection, const pair_requests *requests,
               struct error *error)
{
    struct pass pass = {.summary = summary};
    struct trace_event event;

    summary->selection = selection;
    if (!probe_table_fill(&summary->table, selection, requests, error))
        return false;
    while (selection_next(selection, &event))
        take_event(&pass, &event);
    set_period(summary, pass.last_time);
    total_threads(summary);
    total_spans(summary);
    SORT(&summary->table.probes, compare_probes);
    return true;
}

double summary_rate(const struct summary *summary, uint64_t count)
{
    return summary->duration ? (double)count * NANOSECONDS_PER_SECOND / (double)summary->duration
                             : 0;
}

void summary_free(struct summary *summary)
{
    VEC_EACH (thread, &summary->threads)
        thread_spans_free(&(*thread)->spans);
    VEC_EACH (figures, &summary->spans)
        distribution_free(&figures->durations);
    VEC_FREE(&summary->threads);
    VEC_FREE(&summary->spans);
    span_tree_free(&summary->tree);
    probe_table_free(&summary->table);
    map_free(&summary->threads_by_key);
    arena_free(&summary->arena);
}
