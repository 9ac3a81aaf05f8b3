#include "analyse/report/gate.h"

#include "analyse/report/text-table.h"
#include "base/text.h"
#include "trace/text/numbers.h"

enum figure {
    COUNT,
    UNENDED,
    TOTAL,
    SELF,
    MIN,
    MEAN,
    P50,
    P90,
    P99,
    P999,
    MAX
};

static const char *const figure_names[] = {"count", "unended", "total", "self", "min", "mean",
                                           "p50",   "p90",     "p99",   "p999", "max"};

/* The pair must have a span that ended. */
static double measure(const struct span_figures *figures, enum figure figure)
{
    static const unsigned thousandths[] = {[P50] = 500, [P90] = 900, [P99] = 990, [P999] = 999};
    const struct distribution *durations = &figures->durations;

    switch (figure) {
    case COUNT:
        return (double)durations->count;
    case UNENDED:
        /* An aborted span is in no time either, and may be a request that timed out. */
        return (double)(figures->unended + figures->aborted);
    case TOTAL:
        return (double)figures->times.total;
    case SELF:
        return (double)figures->times.self;
    case MIN:
        return (double)durations->min;
    case MEAN:
        return distribution_mean(durations);
    case MAX:
        return (double)durations->max;
    default:
        return (double)distribution_percentile(durations, thousandths[figure]);
    }
}

static void put_figure(struct buf *out, enum figure figure, double value)
{
    if (figure >= TOTAL)
        buf_put_duration(out, value);
    else
        buf_printf(out, "%.0f", value);
}

bool condition_parse(struct condition *condition, const char *text)
{
    text = text_skip(text, " ");

    const char *sign = text + strcspn(text, "<>");
    const char *dot = memrchr(text, '.', sign - text);
    if (!*sign || !dot)
        return false;

    *condition = (struct condition){text, dot - text, .wants_less = *sign == '<',
                                    .allows_equal = sign[1] == '='};
    condition->limit_text = text_skip(sign + 1 + condition->allows_equal, " ");
    for (; condition->figure < COUNT_OF(figure_names); condition->figure++) {
        const char *name = figure_names[condition->figure];

        if (text_starts_with(dot + 1, name) && text_skip(dot + 1 + strlen(name), " ") == sign)
            return true;
    }
    return false;
}

bool condition_is_on_time(const struct condition *condition)
{
    return condition->figure >= TOTAL;
}

/* Returns NULL unless some span of this name was timed. */
static const struct span_figures *find_timed(const struct summary *summary, const char *name)
{
    VEC_EACH (figures, &summary->spans)
        if (text_equal(figures->pair->name, name) && figures->durations.count)
            return figures;
    return NULL;
}

/* Returns false, and appends the reason, if the trace cannot give a figure to rely on. */
static bool measure_reliably(const struct condition *condition, const struct summary *summary,
                             double *value, struct buf *reason)
{
    const struct selection *selection = summary->selection;
    AUTO_FREE char *name = xasprintf("%.*s", (int)condition->span_length, condition->text);
    const struct span_figures *figures = find_timed(summary, name);

    if (selection->lost) {
        buf_printf(reason, "%s has lost events", selection->path);
    } else if (selection->gaps.count) {
        buf_printf(reason, "%s has gaps", selection->path);
    } else if (!selection->schema->is_complete) {
        buf_printf(reason, "%s is incomplete", selection->path);
    } else if (trace_schema_property(selection->schema, "warnings")) {
        /* Nearly all of them mean that a process, a site or a stretch of time is missing. */
        buf_printf(reason, "%s was recorded with warnings", selection->path);
    } else if (!figures) {
        buf_printf(reason, "no span called %s was timed in %s", name, selection->path);
    } else if (figures->pair->doubt) {
        buf_printf(reason, "the times in %s are in doubt", selection->path);
    } else {
        *value = measure(figures, condition->figure);
        return true;
    }
    return false;
}

bool condition_holds(const struct condition *condition, const struct summary *summary,
                     const struct summary *baseline, struct buf *reason)
{
    double value = 0, before = 0, limit = condition->limit;

    if (!measure_reliably(condition, summary, &value, reason))
        return false;
    if (condition->is_relative) {
        if (!measure_reliably(condition, baseline, &before, reason))
            return false;
        limit = before * (100 + condition->limit) / 100;
    }
    if (value == limit ? condition->allows_equal : (value < limit) == condition->wants_less)
        return true;
    buf_puts(reason, "it is ");
    put_figure(reason, condition->figure, value);
    if (condition->is_relative) {
        buf_puts(reason, ", and was ");
        put_figure(reason, condition->figure, before);
    }
    return false;
}

/* Adds a cell, and returns the figure. Returns 0 if there is none. */
static double add_figure(struct table *table, const struct span_figures *figures,
                         enum figure figure)
{
    AUTO_BUF text = {0};

    if (!figures || figures->pair->doubt) {
        table_add(table, figures ? "?" : "-");
        return 0;
    }

    double value = measure(figures, figure);
    put_figure(&text, figure, value);
    table_add(table, "%s", text.data);
    return value;
}

static void add_comparison(struct table *table, const char *name, const struct span_figures *now,
                           const struct span_figures *before)
{
    static const enum figure compared[] = {COUNT, TOTAL, P50, P99, MAX};

    table_add(table, "%s", name);
    table_end_row(table);
    for (size_t i = 0; i < COUNT_OF(compared); i++) {
        table_add(table, "  %s", figure_names[compared[i]]);

        double old_value = add_figure(table, before, compared[i]);
        double new_value = add_figure(table, now, compared[i]);
        if (old_value > 0 && new_value > 0)
            table_add(table, "%+.1f%%", 100 * (new_value - old_value) / old_value);
        table_end_row(table);
    }
}

void print_comparison(const struct summary *summary, const struct summary *baseline, size_t limit,
                      FILE *stream)
{
    size_t count = 0;
    struct table table;

    table_start(&table, HEADINGS("COMPARISON", "BASELINE", "NOW", "CHANGE"));
    VEC_EACH (each, &summary->featured) {
        const struct span_figures *now = *each;

        if (now->durations.count && count++ < limit)
            add_comparison(&table, now->pair->name, now, find_timed(baseline, now->pair->name));
    }
    VEC_EACH (before, &baseline->spans)
        if (before->durations.count && !find_timed(summary, before->pair->name) && count++ < limit)
            add_comparison(&table, before->pair->name, NULL, before);
    table_finish(&table, stream);
    print_left_out(limit, count, "--full", stream);
}
