#include "analyse/report/span-tables.h"

#include <inttypes.h>

#include "analyse/report/kernel-tables.h"
#include "analyse/timeline/span-probes.h"
#include "base/printable.h"
#include "base/text.h"
#include "trace/text/numbers.h"

/* Prints text from the trace, escaped, as one line, and empties the buffer. */
static void print_line(struct buf *text, FILE *stream)
{
    AUTO_BUF printable = {0};

    buf_put_printable(&printable, buf_text(text));
    fprintf(stream, "%s\n", buf_text(&printable));
    buf_truncate(text, 0);
}

void print_pairing_notes(const struct summary *summary, FILE *stream)
{
    AUTO_BUF line = {0};

    VEC_EACH (figures, &summary->spans) {
        const struct pair *pair = figures->pair;

        if (pair->doubt) {
            buf_printf(&line, "(%s)", pair->doubt);
            print_line(&line, stream);
        } else if (pair->key_source == KEY_INFERRED) {
            buf_printf(&line, "(%s is matched by its argument ", pair->name);
            pair_argument_put(&line, &pair->key);
            buf_puts(&line, ", since its spans do not nest; see --key)");
            print_line(&line, stream);
        }
    }
}

static void add_group_figures(struct table *table, const struct span_group *group)
{
    const struct distribution *durations = &group->durations;

    table_add(table, "%s%" PRIu64, group->uncounted ? ">=" : "", durations->count);
    table_add_duration(table, (double)group->times.total);
    table_add_duration(table, (double)group->times.self);
    table_add_duration(table, (double)distribution_percentile(durations, 500));
    table_add_duration(table, (double)distribution_percentile(durations, 990));
    table_add_duration(table, (double)durations->max);
}

static void print_pair_groups(const struct pair *pair, const struct span_groups *groups,
                              size_t limit, FILE *stream)
{
    AUTO_BUF heading = {0};
    size_t shown = groups->named.count < limit ? groups->named.count : limit;
    bool is_partial = false;
    struct table table;

    buf_put_printable(&heading, pair->name);
    buf_printf(&heading, " BY %s", pair->label.begin ?: pair->label.end);
    table_start(&table, HEADINGS("", "COUNT", "TOTAL", "SELF", "P50", "P99", "MAX", heading.data));
    table.ends_with_text = true;
    for (size_t i = 0; i < shown; i++) {
        table_add(&table, "%s", "");
        add_group_figures(&table, groups->named.items[i]);
        table_add(&table, "%s", groups->named.items[i]->label);
        is_partial |= groups->named.items[i]->uncounted > 0;
    }
    if (groups->others.durations.count) {
        table_add(&table, "%s", "");
        add_group_figures(&table, &groups->others);
        table_add(&table, "(others)");
    }
    table_finish(&table, stream);
    if (shown < groups->named.count)
        fprintf(stream, "(and %zu more; see --labels)\n", groups->named.count - shown);
    if (is_partial)
        fputs("(>= marks a label that may have more spans among the others)\n", stream);
}

void print_groups(const struct summary *summary, const struct text_limits *limits, FILE *stream)
{
    VEC_EACH (figures, &summary->spans) {
        const struct pair *pair = figures->pair;

        if (pair_has_label(pair) && !pair->doubt && limits->labels)
            print_pair_groups(pair, &summary_details(summary, pair)->groups, limits->labels,
                              stream);
    }
}

/* Appends a space and the word, quoted for a shell if it needs that. */
PRINTF_LIKE(2) static void put_word(struct buf *out, const char *format, ...)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./";
    AUTO_BUF word = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&word, format, arguments);
    va_end(arguments);
    if (!*text_skip(buf_text(&word), plain)) {
        buf_printf(out, " %s", buf_text(&word));
        return;
    }
    buf_puts(out, " '");
    for (const char *c = word.data; *c; c++) {
        if (*c == '\'')
            buf_puts(out, "'\\'");
        buf_putc(out, *c);
    }
    buf_putc(out, '\'');
}

/* The command names the key, since so short a window may hold too few spans to infer it. */
static void put_view_command(struct buf *out, const struct summary *summary,
                             const struct timeline_span *span)
{
    const struct pair *pair = span->pair;
    const char *path = summary->selection->path;

    buf_puts(out, "sdtkit view --from=");
    buf_put_fixed_point(out, span->start, 9);
    buf_puts(out, " --to=");
    buf_put_fixed_point(out, span->end, 9);
    VEC_EACH (request, &summary->timeline.tree.options->pairs)
        put_word(out, "--pair=%s,%s", request->begin, request->end);
    if (pair->key_source == KEY_INFERRED || pair->key_source == KEY_FROM_OPTION) {
        AUTO_BUF key = {0};

        if (pair->key.begin)
            pair_argument_put(&key, &pair->key);
        put_word(out, "--key=%s=%s", pair->name, key.data ?: NO_ARGUMENT);
    }
    put_word(out, "%s%s", *path == '-' ? "./" : "", path);
}

static void put_thread(struct buf *out, const struct recorded_thread *thread)
{
    buf_printf(out, "%s %" PRIu32 "/%" PRIu32, *thread->process->name ? thread->process->name : "-",
               thread->process->pid, thread->tid);
}

static void print_arguments(const char *label, const struct span_probe *probe, FILE *stream)
{
    AUTO_BUF line = {0};

    if (!probe->role || probe->role->class->field_count == 0)
        return;
    buf_printf(&line, "    %s ", label);
    span_probe_put_text(&line, probe);
    print_line(&line, stream);
}

static void print_split(const struct scope *scope, const struct time_split *split, FILE *stream)
{
    AUTO_BUF line = {0};

    for (enum thread_state state = 0; state < STATE_COUNT; state++) {
        if (!split->in[state])
            continue;
        buf_puts(&line, line.length ? "; " : "    time  ");
        buf_put_duration(&line, (double)split->in[state]);
        buf_printf(&line, " %s", label_state(scope, state));
    }
    if (line.length)
        print_line(&line, stream);
}

static void print_span(const struct summary *summary, const struct timeline_span *span,
                       FILE *stream)
{
    const struct scope *scope = &summary->selection->scope;
    AUTO_BUF line = {0};

    buf_puts(&line, span->has_end ? "  " : "  open for ");
    buf_put_duration(&line, (double)(span->end - span->start));
    buf_puts(&line, " in ");
    put_thread(&line, span->thread);
    if (span->end_thread != span->thread) {
        buf_puts(&line, ", ended in ");
        put_thread(&line, span->end_thread);
    }
    print_line(&line, stream);
    print_arguments("began", &span->first, stream);
    print_arguments("ended", &span->last, stream);
    if (span->split && scope->has_switches)
        print_split(scope, span->split, stream);
    buf_puts(&line, "    ");
    put_view_command(&line, summary, span);
    print_line(&line, stream);
}

static void print_list(const struct summary *summary, const char *heading, const struct pair *pair,
                       const struct longest_spans *list, FILE *stream)
{
    AUTO_BUF line = {0};

    if (list->spans.count == 0 || pair->doubt)
        return;
    fputc('\n', stream);
    buf_printf(&line, "%s %s", heading, pair->name);
    print_line(&line, stream);
    VEC_EACH (span, &list->spans)
        print_span(summary, *span, stream);
}

void print_slowest(const struct summary *summary, const struct text_limits *limits, FILE *stream)
{
    VEC_EACH (figures, &summary->spans) {
        const struct pair *pair = figures->pair;

        if (limits->lists_all_slowest || pair_has_label(pair))
            print_list(summary, "SLOWEST", pair, &summary_details(summary, pair)->slowest, stream);
    }
}

void print_unended(const struct summary *summary, FILE *stream)
{
    VEC_EACH (figures, &summary->spans)
        print_list(summary, "NEVER ENDED", figures->pair,
                   &summary_details(summary, figures->pair)->unended, stream);
}
