#include "analyse/report/summary-text.h"

#include <inttypes.h>

#include "analyse/report/gate.h"
#include "analyse/report/kernel-tables.h"
#include "analyse/report/span-tables.h"
#include "base/printable.h"
#include "base/text.h"
#include "trace/text/numbers.h"

enum {
    HISTOGRAM_WIDTH = 40,
    BRIEF_COMPARISONS = 4,
};

#define SPAN_HEADINGS "COUNT", "TOTAL", "MIN", "MEAN", "P50", "P90", "P99", "MAX"

static void print_fact(FILE *stream, const char *label, const char *value)
{
    AUTO_BUF printable = {0};

    if (!value)
        return;
    buf_put_printable(&printable, value);
    fprintf(stream, "%-10s%s\n", label, buf_text(&printable));
}

static void print_moment(FILE *stream, const char *label, uint64_t time, bool is_precise)
{
    AUTO_BUF text = {0};

    buf_put_utc(&text, time / NANOSECONDS_PER_SECOND);
    if (is_precise)
        buf_printf(&text, ".%06" PRIu64, time % NANOSECONDS_PER_SECOND / 1000);
    buf_putc(&text, 'Z');
    print_fact(stream, label, text.data);
}

static void print_idle_time(const struct summary *summary, FILE *stream)
{
    double idle = (double)summary->timeline.idle_time, busy = (double)summary->timeline.busy_time;
    AUTO_BUF text = {0};

    if (idle + busy == 0) {
        print_fact(stream, "idle",
                   summary->selection->scope.has_all_threads ? "unknown"
                                                             : "unknown without record --all");
        return;
    }
    buf_put_duration(&text, idle);
    buf_printf(&text, ", %.1f%% of the CPUs' time", 100 * idle / (idle + busy));
    print_fact(stream, "idle", text.data);
}

static void print_kernel(const struct summary *summary, FILE *stream)
{
    const struct selection *selection = summary->selection;
    const struct scope *scope = &selection->scope;
    AUTO_BUF text = {0};

    buf_puts(&text, trace_schema_property(selection->schema, "kernel_release") ?: "unknown");
    if (scope->cpu_count)
        buf_printf(&text, " on %" PRIu64 " CPU%s", scope->cpu_count, text_plural(scope->cpu_count));
    print_idle_time(summary, stream);
    print_fact(stream, "kernel", text.data);
    print_fact(stream, "groups", trace_schema_property(selection->schema, "kernel_groups"));
    print_fact(stream, "missing", trace_schema_property(selection->schema, "kernel_missing"));
    VEC_EACH (note, &summary->notes)
        print_fact(stream, "note", *note);
    if (selection->lost)
        print_fact(stream, "note",
                   "Events were lost, so counts are too low and some time is unknown.");
}

static void print_overview(const struct summary *summary, FILE *stream)
{
    const struct selection *selection = summary->selection;
    size_t threads = summary->threads.count, processes = summary->processes.count;
    AUTO_BUF duration = {0};
    AUTO_FREE char *events = xasprintf(
        "%" PRIu64 " from %zu thread%s in %zu process%s; %" PRIu64 " lost", summary->event_count,
        threads, text_plural(threads), processes, processes == 1 ? "" : "es", selection->lost);

    buf_put_duration(&duration, (double)summary->duration);
    if (selection->gaps.count) {
        buf_puts(&duration, ", of which ");
        buf_put_duration(&duration, (double)selection->gap_time);
        buf_printf(&duration, " in %zu gap%s", selection->gaps.count,
                   text_plural(selection->gaps.count));
    }
    buf_puts(&duration, selection->schema->is_complete ? "" : " (the trace is incomplete)");
    print_fact(stream, "command", trace_schema_property(selection->schema, "command"));
    print_fact(stream, "host", trace_schema_property(selection->schema, "hostname"));
    print_moment(stream, "start", summary->start, selection->scope.has_kernel);
    if (selection->scope.has_kernel)
        print_moment(stream, "end", summary->start + summary->duration, true);
    print_fact(stream, "duration", duration.data);
    print_fact(stream, "events", events);
    if (selection->scope.has_kernel)
        print_kernel(summary, stream);
}

static void add_count_and_rate(struct table *table, const struct summary *summary, uint64_t count)
{
    double rate = summary_rate(summary, count);

    table_add(table, "%" PRIu64, count);
    table_add(table, rate >= 100 ? "%.0f" : "%.3g", rate);
}

static bool is_paired(const struct traced_probe *probe)
{
    return probe->automatic.begins || probe->automatic.ends || probe->requested.begins ||
           probe->requested.ends;
}

/*
 * System calls have a table of their own, so here all entries make one row and all exits another.
 * A brief report has only the probes that no other table counts.
 */
static void print_events(const struct summary *summary, bool is_full, FILE *stream)
{
    uint64_t by_kind[KERNEL_EVENT_COUNT] = {0};
    struct table table;
    size_t silent = 0;

    table_start(&table, HEADINGS("EVENT", "COUNT", "PER SECOND"));
    VEC_EACH (each, &summary->timeline.table.probes) {
        const struct traced_probe *probe = *each;
        bool is_probe = probe->kind == NOT_A_KERNEL_EVENT;

        if (probe->count == 0) {
            silent += is_probe;
        } else if (!is_full && (!is_probe || is_paired(probe))) {
            continue;
        } else if (probe->kind == KERNEL_SYSCALL_ENTRY || probe->kind == KERNEL_SYSCALL_EXIT) {
            by_kind[probe->kind] += probe->count;
        } else {
            table_add(&table, "%s", probe->name);
            add_count_and_rate(&table, summary, probe->count);
        }
    }
    for (size_t kind = 0; kind < KERNEL_EVENT_COUNT; kind++) {
        if (by_kind[kind]) {
            table_add(&table, "%s*", kernel_classes[kind].name);
            add_count_and_rate(&table, summary, by_kind[kind]);
        }
    }

    bool has_rows = table.cells.count > table.column_count;
    table_finish_first(&table, is_full ? SIZE_MAX : BRIEF_ROWS, "--full", stream);
    if (silent)
        fprintf(stream, "%s(%zu probe%s did not fire)\n", has_rows ? "" : "\n", silent,
                text_plural(silent));
}

static void add_span_row(struct table *table, int indent, const struct span_figures *figures)
{
    const struct distribution *durations = &figures->durations;

    table_add(table, "%*s%s", indent, "", figures->pair->name);
    table_add(table, "%" PRIu64, durations->count);
    if (durations->count)
        table_add_duration(table, (double)figures->times.total);
    if (durations->count && !figures->pair->doubt) {
        table_add_duration(table, (double)durations->min);
        table_add_duration(table, distribution_mean(durations));
        table_add_duration(table, (double)distribution_percentile(durations, 500));
        table_add_duration(table, (double)distribution_percentile(durations, 900));
        table_add_duration(table, (double)distribution_percentile(durations, 990));
        table_add_duration(table, (double)durations->max);
    }
    table_end_row(table);
}

static void print_spans(const struct summary *summary, size_t rows, FILE *stream)
{
    struct table table;

    table_start(&table, HEADINGS("SPAN", SPAN_HEADINGS));
    VEC_EACH (figures, &summary->spans)
        add_span_row(&table, 0, figures);
    table_finish_first(&table, rows, "--full", stream);
    print_span_notes(summary, rows, stream);
}

static void print_unmatched(const struct summary *summary, size_t rows, FILE *stream)
{
    struct table table;

    table_start(&table, HEADINGS("UNMATCHED", "NO END", "NO BEGINNING"));
    VEC_EACH (figures, &summary->spans) {
        if (figures->unended || figures->unbegun) {
            table_add(&table, "%s", figures->pair->name);
            table_add(&table, "%" PRIu64, figures->unended);
            table_add(&table, "%" PRIu64, figures->unbegun);
        }
    }
    table_finish_first(&table, rows, "--full", stream);
}

static void add_children(struct table *table, const struct span_node *node)
{
    VEC_EACH (child, &node->children) {
        table_add(table, "%*s%s", 2 * (int)node->depth, "", (*child)->pair->name);
        table_add(table, "%" PRIu64, (*child)->count);
        table_add_duration(table, (double)(*child)->times.total);
        table_add_duration(table, (double)(*child)->times.self);
        add_children(table, *child);
    }
}

static void print_nesting(const struct span_tree *tree, FILE *stream)
{
    struct table table;

    if (tree->node_count == tree->root.children.count)
        return;
    table_start(&table, HEADINGS("NESTING", "COUNT", "TOTAL", "SELF"));
    add_children(&table, &tree->root);
    table_finish(&table, stream);
    if (tree->left_out)
        fprintf(stream, "(too deep or varied to show: %" PRIu64 " more)\n", tree->left_out);
}

static void print_threads(const struct summary *summary, size_t max_threads, FILE *stream)
{
    size_t shown = summary->threads.count < max_threads ? summary->threads.count : max_threads;
    bool has_counts = !summary->selection->scope.has_kernel; /* or TIME BY THREAD replaces it */
    struct table counts, spans;

    if (summary->threads.count < 2 || shown == 0)
        return;
    table_start(&counts, HEADINGS("THREAD", "EVENTS", "PER SECOND", "LOST"));
    table_start(&spans, HEADINGS("SPAN BY THREAD", SPAN_HEADINGS));
    for (size_t i = 0; i < shown; i++) {
        const struct thread_figures *thread = summary->threads.items[i];

        add_thread_name(&counts, summary, thread);
        add_count_and_rate(&counts, summary, thread->event_count);
        table_add(&counts, "%" PRIu64, thread->lost);
        if (thread->spans.pairs.count) {
            add_thread_name(&spans, summary, thread);
            table_end_row(&spans);
        }
        VEC_EACH (owner, &thread->spans.pairs)
            add_span_row(&spans, 2, &(*owner)->figures);
    }
    if (!has_counts)
        counts.cells.count = 0;
    table_finish(&counts, stream);
    if (has_counts)
        print_left_out(shown, summary->threads.count, "--threads", stream);
    table_finish(&spans, stream);
}

static void print_histogram(const struct span_figures *figures, FILE *stream)
{
    const struct distribution *durations = &figures->durations;
    unsigned first = magnitude_of(durations->min), last = magnitude_of(durations->max);
    uint64_t counts[MAGNITUDE_COUNT], most = 1;
    AUTO_BUF text = {0};

    for (unsigned magnitude = first; magnitude <= last; magnitude++) {
        counts[magnitude] = distribution_count_magnitude(durations, magnitude);
        most = counts[magnitude] > most ? counts[magnitude] : most;
    }
    buf_put_printable(&text, figures->pair->name);
    fprintf(stream, "\nHISTOGRAM %s\n", buf_text(&text));
    for (unsigned magnitude = first; magnitude <= last; magnitude++) {
        uint64_t bar = (counts[magnitude] * HISTOGRAM_WIDTH + most - 1) / most;
        AUTO_BUF from = {0};
        AUTO_BUF below = {0};

        buf_put_duration(&from, (double)magnitude_start(magnitude));
        buf_put_duration(&below, (double)magnitude_start(magnitude + 1));
        fprintf(stream, "%9s .. %7s %10" PRIu64 "%s", from.data, below.data, counts[magnitude],
                bar ? "  " : "");
        while (bar--)
            fputc('#', stream);
        fputc('\n', stream);
    }
}

static void print_histograms(const struct summary *summary, FILE *stream)
{
    VEC_EACH (figures, &summary->spans)
        if (figures->durations.count > 1 && !figures->pair->doubt)
            print_histogram(figures, stream);
}

void summary_print_text(const struct summary *summary, const struct summary *baseline,
                        const struct text_options *options, FILE *stream)
{
    bool has_kernel = summary->selection->scope.has_kernel;
    size_t rows = options->is_full ? SIZE_MAX : BRIEF_ROWS;

    print_overview(summary, stream);
    if (baseline)
        print_comparison(summary, baseline, options->is_full ? SIZE_MAX : BRIEF_COMPARISONS,
                         stream);
    print_costliest(summary, options, stream);
    print_spans(summary, rows, stream);
    if (has_kernel)
        print_span_splits(summary, options, stream);
    print_unmatched(summary, rows, stream);
    print_aborted(summary, options, stream);
    print_unended(summary, options, stream);
    if (summary->timeline.tree.node_count <= rows)
        print_nesting(&summary->timeline.tree, stream);
    if (has_kernel)
        print_task_splits(summary, options, stream);
    print_events(summary, options->is_full, stream);
    if (options->threads.is_asked)
        print_threads(summary, options->threads.rows, stream);
    if (options->is_full)
        print_histograms(summary, stream);
    else if (summary->event_count)
        fputs("\n(--full shows every table)\n", stream);
}
