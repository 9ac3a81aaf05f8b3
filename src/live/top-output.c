#include "live/top-output.h"

#include <inttypes.h>
#include <sys/ioctl.h>

#include "analyse/report/text-table.h"
#include "base/json.h"
#include "base/printable.h"
#include "trace/text/drain.h"
#include "trace/text/numbers.h"

#define CURSOR_HOME "\033[H"
#define ERASE_LINE "\033[K"
#define ERASE_BELOW "\033[J"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

enum {
    USUAL_ROWS = 24,
};

static const struct percentile {
    const char *name;
    unsigned thousandths;
} percentiles[] = {{"p50", 500}, {"p90", 900}, {"p99", 990}, {"max", 1000}};

static double nanoseconds(const struct top_figures *figures, uint64_t ticks)
{
    return (double)ticks * figures->tick_length;
}

static double seconds(const struct top_figures *figures, uint64_t ticks)
{
    return nanoseconds(figures, ticks) / NANOSECONDS_PER_SECOND;
}

static double rate_of(const struct top_figures *figures, uint64_t count)
{
    return (double)count / seconds(figures, figures->length);
}

static void put_rate(struct buf *out, const struct top_figures *figures, uint64_t count)
{
    double rate = rate_of(figures, count);

    buf_printf(out, rate >= 100 ? "%.0f" : "%.3g", rate);
}

static double time_at(const struct top_figures *figures, const struct distribution *durations,
                      const struct percentile *percentile)
{
    if (percentile->thousandths == 1000)
        return nanoseconds(figures, durations->max);
    return nanoseconds(figures, distribution_percentile(durations, percentile->thousandths));
}

static bool is_active(const struct top_span *span)
{
    return span->durations.count || span->open_count;
}

static size_t shown_labels(const struct top_span *span, const struct top_style *style)
{
    size_t count = span->doubt ? 0 : span->groups.named.count;

    return count < style->labels ? count : style->labels;
}

static void put_json_times(struct json *json, const struct top_figures *figures,
                           const struct distribution *durations, bool has_times)
{
    json_number(json, "count", durations->count);
    json_real(json, "rate", rate_of(figures, durations->count));
    if (!has_times || durations->count == 0)
        return;
    json_number(json, "sum", (uint64_t)(durations->sum * figures->tick_length));
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        json_number(json, percentiles[i].name,
                    (uint64_t)time_at(figures, durations, &percentiles[i]));
}

static void put_json_span(struct json *json, const struct top_figures *figures,
                          const struct top_span *span, const struct top_style *style)
{
    json_open(json, NULL, '{');
    json_string(json, "name", span->name);
    put_json_times(json, figures, &span->durations, !span->doubt);
    json_number(json, "open", span->open_count);
    if (span->open_count && !span->doubt)
        json_number(json, "longest_open", (uint64_t)nanoseconds(figures, span->longest_open));
    json_optional(json, "doubt", span->doubt);
    json_open(json, "groups", '[');
    for (size_t i = 0; i < shown_labels(span, style); i++) {
        const struct span_group *group = span->groups.named.items[i];

        json_open(json, NULL, '{');
        json_string(json, "label", group->label);
        put_json_times(json, figures, &group->durations, true);
        json_boolean(json, "complete", !group->uncounted);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void put_json(struct buf *out, const struct top_figures *figures,
                     const struct top_style *style)
{
    struct json json = {.out = out};

    json_open(&json, NULL, '{');
    json_number(&json, "time", (uint64_t)nanoseconds(figures, figures->end));
    json_number(&json, "interval", (uint64_t)nanoseconds(figures, figures->length));
    json_number(&json, "lost", figures->lost);
    json_open(&json, "events", '[');
    VEC_EACH (probe, &figures->probes) {
        json_open(&json, NULL, '{');
        json_string(&json, "name", probe->name);
        json_number(&json, "count", probe->count);
        json_real(&json, "rate", rate_of(figures, probe->count));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "spans", '[');
    VEC_EACH (span, &figures->spans)
        if (is_active(*span))
            put_json_span(&json, figures, *span, style);
    json_close(&json, ']');
    json_close(&json, '}');
}

static void put_heading(struct buf *out, const struct top_figures *figures)
{
    buf_printf(out, "%.2f s: ", seconds(figures, figures->end));
    put_rate(out, figures, figures->events);
    buf_printf(out, " events/s, %" PRIu64 " lost", figures->lost);
}

static void put_line_times(struct buf *out, const struct top_figures *figures, const char *name,
                           const struct distribution *durations, bool has_times)
{
    buf_put_printable(out, name);
    buf_putc(out, ' ');
    put_rate(out, figures, durations->count);
    buf_puts(out, "/s");
    for (size_t i = 0; has_times && durations->count && i < COUNT_OF(percentiles); i++) {
        buf_printf(out, ", %s ", percentiles[i].name);
        buf_put_duration(out, time_at(figures, durations, &percentiles[i]));
    }
}

static void put_line_span(struct buf *out, const struct top_figures *figures,
                          const struct top_span *span, const struct top_style *style)
{
    put_line_times(out, figures, span->name, &span->durations, !span->doubt);
    if (span->doubt) {
        buf_puts(out, ", times in doubt; see --key");
    } else if (span->open_count) {
        buf_printf(out, ", %" PRIu64 " open for up to ", span->open_count);
        buf_put_duration(out, nanoseconds(figures, span->longest_open));
    }
    for (size_t i = 0; i < shown_labels(span, style); i++) {
        const struct span_group *group = span->groups.named.items[i];

        buf_puts(out, " [");
        put_line_times(out, figures, group->label, &group->durations, true);
        buf_putc(out, ']');
    }
}

static void put_line(struct buf *out, const struct top_figures *figures,
                     const struct top_style *style)
{
    put_heading(out, figures);
    VEC_EACH (span, &figures->spans) {
        if (is_active(*span)) {
            buf_puts(out, " | ");
            put_line_span(out, figures, *span, style);
        }
    }
    VEC_EACH (probe, &figures->probes) {
        if (probe->is_paired)
            continue;
        buf_puts(out, " | ");
        buf_put_printable(out, probe->name);
        buf_putc(out, ' ');
        put_rate(out, figures, probe->count);
        buf_puts(out, "/s");
    }
    buf_putc(out, '\n');
}

static void add_rate(struct table *table, const struct top_figures *figures, uint64_t count)
{
    AUTO_BUF rate = {0};

    put_rate(&rate, figures, count);
    table_add(table, "%s", rate.data);
}

static void add_times(struct table *table, const struct top_figures *figures,
                      const struct distribution *durations, bool has_times)
{
    has_times &= durations->count > 0;
    add_rate(table, figures, durations->count);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        if (has_times)
            table_add_duration(table, time_at(figures, durations, &percentiles[i]));
        else
            table_add(table, "-");
    }
}

static void print_spans(const struct top_figures *figures, const struct top_style *style,
                        FILE *stream)
{
    struct table table;

    table_start(&table, HEADINGS("", "PER SECOND", "P50", "P90", "P99", "MAX", "OPEN", "OLDEST",
                                 "SPAN AND LABEL"));
    table.ends_with_text = true;
    VEC_EACH (each, &figures->spans) {
        const struct top_span *span = *each;

        if (!is_active(span))
            continue;
        table_add(&table, "%s", "");
        add_times(&table, figures, &span->durations, !span->doubt);
        table_add(&table, "%" PRIu64, span->open_count);
        if (span->open_count && !span->doubt)
            table_add_duration(&table, nanoseconds(figures, span->longest_open));
        else
            table_add(&table, "-");
        table_add(&table, "%s%s", span->name, span->doubt ? " (times in doubt; see --key)" : "");
        for (size_t i = 0; i < shown_labels(span, style); i++) {
            table_add(&table, "%s", "");
            add_times(&table, figures, &span->groups.named.items[i]->durations, true);
            table_add(&table, "%s", "");
            table_add(&table, "%s", "");
            table_add(&table, "  %s", span->groups.named.items[i]->label);
        }
    }
    table_finish(&table, stream);
}

static void print_probes(const struct top_figures *figures, FILE *stream)
{
    struct table table;

    table_start(&table, HEADINGS("", "PER SECOND", "EVENT"));
    table.ends_with_text = true;
    VEC_EACH (probe, &figures->probes) {
        table_add(&table, "%s", "");
        add_rate(&table, figures, probe->count);
        table_add(&table, "%s", probe->name);
    }
    table_finish(&table, stream);
}

/* Draws over the previous screen without clearing it first, which would flicker. */
static void put_screen(struct buf *out, const struct top_figures *figures,
                       const struct top_style *style, int terminal)
{
    AUTO_FREE char *text = NULL;
    size_t size;
    struct winsize window;
    FILE *tables = open_memstream(&text, &size);

    if (!tables)
        exit_without_memory();
    print_spans(figures, style, tables);
    print_probes(figures, tables);
    if (fclose(tables) != 0)
        exit_without_memory();
    if (ioctl(terminal, TIOCGWINSZ, &window) != 0 || window.ws_row == 0)
        window.ws_row = USUAL_ROWS;
    buf_puts(out, WRAP_OFF CURSOR_HOME ERASE_LINE);
    put_heading(out, figures);
    buf_putc(out, '\n');

    /* The last row stays empty, for the cursor. */
    char *rest = text;
    for (unsigned row = 2; row < window.ws_row && rest && *rest; row++)
        buf_printf(out, ERASE_LINE "%s\n", strsep(&rest, "\n"));
    buf_puts(out, ERASE_BELOW WRAP_ON);
}

bool top_print(const struct top_figures *figures, const struct top_style *style, FILE *stream)
{
    AUTO_BUF out = {0};

    if (style->as_json)
        put_json(&out, figures, style);
    else if (style->redraws)
        put_screen(&out, figures, style, fileno(stream));
    else
        put_line(&out, figures, style);
    return buf_drain(&out, stream) && fflush(stream) == 0;
}
