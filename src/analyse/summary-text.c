#include "analyse/summary.h"

#include <inttypes.h>

#include "analyse/numbers.h"
#include "analyse/table.h"
#include "base/text.h"

enum {
    BAR_WIDTH = 40,
};

#define HEADINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SPAN_HEADINGS "COUNT", "TOTAL", "MIN", "MEAN", "P50", "P90", "P99", "MAX"

static void print_fact(FILE *stream, const char *label, const char *value)
{
    AUTO_BUF printable = {0};

    if (!value)
        return;
    buf_put_printable(&printable, value);
    fprintf(stream, "%-10s%s\n", label, buf_text(&printable));
}

static void print_overview(const struct summary *summary, FILE *stream)
{
    const struct selection *selection = summary->selection;
    size_t threads = summary->threads.count, processes = summary->process_count;
    AUTO_BUF start = {0};
    AUTO_BUF duration = {0};
    AUTO_FREE char *events = xasprintf(
        "%" PRIu64 " from %zu thread%s in %zu process%s; %" PRIu64 " lost", summary->event_count,
        threads, text_plural(threads), processes, processes == 1 ? "" : "es", selection->lost);

    buf_put_utc(&start, summary->start / NANOSECONDS_PER_SECOND);
    buf_putc(&start, 'Z');
    buf_put_duration(&duration, (double)summary->duration);
    buf_puts(&duration, selection->schema->is_complete ? "" : " (the trace is incomplete)");
    print_fact(stream, "command", trace_schema_property(selection->schema, "command"));
    print_fact(stream, "host", trace_schema_property(selection->schema, "hostname"));
    print_fact(stream, "start", start.data);
    print_fact(stream, "duration", duration.data);
    print_fact(stream, "events", events);
}

static void add_duration(struct table *table, double nanoseconds)
{
    AUTO_BUF text = {0};

    buf_put_duration(&text, nanoseconds);
    table_add(table, "%s", text.data);
}

static void add_count_and_rate(struct table *table, const struct summary *summary, uint64_t count)
{
    double rate = summary_rate(summary, count);

    table_add(table, "%" PRIu64, count);
    table_add(table, rate >= 100 ? "%.0f" : "%.3g", rate);
}

static void print_events(const struct summary *summary, FILE *stream)
{
    struct table table;
    size_t silent = 0;

    table_start(&table, HEADINGS("EVENT", "COUNT", "PER SECOND"));
    VEC_EACH (probe, &summary->table.probes) {
        if ((*probe)->count == 0) {
            silent++;
            continue;
        }
        table_add(&table, "%s", (*probe)->name);
        add_count_and_rate(&table, summary, (*probe)->count);
    }
    table_finish(&table, stream);
    if (silent)
        fprintf(stream, "(%zu probe%s did not fire)\n", silent, text_plural(silent));
}

static void add_span_row(struct table *table, int indent, const struct span_figures *figures)
{
    const struct distribution *durations = &figures->durations;

    table_add(table, "%*s%s", indent, "", figures->pair->name);
    table_add(table, "%" PRIu64, durations->count);
    if (durations->count) {
        add_duration(table, (double)figures->times.total);
        add_duration(table, (double)durations->min);
        add_duration(table, distribution_mean(durations));
        add_duration(table, (double)distribution_percentile(durations, 500));
        add_duration(table, (double)distribution_percentile(durations, 900));
        add_duration(table, (double)distribution_percentile(durations, 990));
        add_duration(table, (double)durations->max);
    }
    table_end_row(table);
}

static void print_spans(const struct summary *summary, FILE *stream)
{
    struct table spans, unmatched;

    table_start(&spans, HEADINGS("SPAN", SPAN_HEADINGS));
    table_start(&unmatched, HEADINGS("UNMATCHED", "NO END", "NO BEGINNING"));
    VEC_EACH (figures, &summary->spans) {
        add_span_row(&spans, 0, figures);
        if (figures->unended || figures->unbegun) {
            table_add(&unmatched, "%s", figures->pair->name);
            table_add(&unmatched, "%" PRIu64, figures->unended);
            table_add(&unmatched, "%" PRIu64, figures->unbegun);
        }
    }
    table_finish(&spans, stream);
    table_finish(&unmatched, stream);
}

static void add_children(struct table *table, const struct span_node *node)
{
    VEC_EACH (child, &node->children) {
        table_add(table, "%*s%s", 2 * (int)node->depth, "", (*child)->pair->name);
        table_add(table, "%" PRIu64, (*child)->count);
        add_duration(table, (double)(*child)->times.total);
        add_duration(table, (double)(*child)->times.self);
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

static void add_thread_name(struct table *table, const struct thread_summary *thread)
{
    table_add(table, "%s %" PRIu32 "/%" PRIu32, *thread->process ? thread->process : "-",
              thread->key.pid, thread->key.tid);
}

static void print_threads(const struct summary *summary, size_t max_threads, FILE *stream)
{
    size_t shown = summary->threads.count < max_threads ? summary->threads.count : max_threads;
    struct table counts, spans;

    if (summary->threads.count < 2 || shown == 0)
        return;
    table_start(&counts, HEADINGS("THREAD", "EVENTS", "PER SECOND", "LOST"));
    table_start(&spans, HEADINGS("SPAN BY THREAD", SPAN_HEADINGS));
    for (size_t i = 0; i < shown; i++) {
        const struct thread_summary *thread = summary->threads.items[i];

        add_thread_name(&counts, thread);
        add_count_and_rate(&counts, summary, thread->event_count);
        table_add(&counts, "%" PRIu64, thread->lost);
        if (thread->spans.pairs.count) {
            add_thread_name(&spans, thread);
            table_end_row(&spans);
        }
        VEC_EACH (owner, &thread->spans.pairs)
            add_span_row(&spans, 2, &(*owner)->figures);
    }
    table_finish(&counts, stream);
    if (shown < summary->threads.count)
        fprintf(stream, "(and %zu more; see --threads)\n", summary->threads.count - shown);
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
        uint64_t bar = (counts[magnitude] * BAR_WIDTH + most - 1) / most;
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

void summary_print_text(const struct summary *summary, size_t max_threads, FILE *stream)
{
    print_overview(summary, stream);
    print_events(summary, stream);
    print_spans(summary, stream);
    print_nesting(&summary->tree, stream);
    print_threads(summary, max_threads, stream);
    VEC_EACH (figures, &summary->spans)
        if (figures->durations.count > 1)
            print_histogram(figures, stream);
}
