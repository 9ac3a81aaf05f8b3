#include "analyse/report/span-tables.h"

#include <inttypes.h>

#include "analyse/report/kernel-tables.h"
#include "analyse/timeline/span-probes.h"
#include "base/order.h"
#include "base/printable.h"
#include "base/text.h"
#include "trace/text/numbers.h"

enum {
    /* Without --full, longer text is cut. These count bytes. */
    BRIEF_LABEL_LENGTH = 100,
    BRIEF_ARGUMENTS_LENGTH = 300,
    BRIEF_UNENDED_PAIRS = 3,
};

/* Cuts the text between two characters, and marks the cut. */
static void shorten(struct buf *text, size_t length)
{
    if (text->length <= length)
        return;
    while (length > 0 && (text->data[length] & 0xc0) == 0x80)
        length--;
    buf_truncate(text, length);
    buf_puts(text, "...");
}

/* Prints text from the trace, escaped, as one line, and empties the buffer. */
static void print_line(struct buf *text, FILE *stream)
{
    AUTO_BUF printable = {0};

    buf_put_printable(&printable, buf_text(text));
    fprintf(stream, "%s\n", buf_text(&printable));
    buf_truncate(text, 0);
}

static void print_probe_note(const struct summary *summary, size_t pair_count, FILE *stream)
{
    AUTO_BUF line = {0};

    for (size_t i = 0; i < summary->spans.count && i < pair_count; i++) {
        const struct span_figures *figures = &summary->spans.items[i];
        double share = span_figures_probe_share(figures);

        if (share >= LARGE_PROBE_SHARE)
            buf_printf(&line, "%s%.0f%% of %s",
                       line.length ? ", " : "(recording the probes may have taken ", 100 * share,
                       figures->pair->name);
    }
    if (line.length) {
        buf_puts(&line, "; record fewer for truer times)");
        print_line(&line, stream);
    }
}

void print_span_notes(const struct summary *summary, size_t pair_count, FILE *stream)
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
    print_probe_note(summary, pair_count, stream);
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

/*
 * Where spans of one label contain those of another, as functions do, the largest totals are only
 * those of the outermost callers. Self time then says more.
 */
static bool labels_nest(const struct summary *summary, const struct span_figures *figures)
{
    uint64_t sum = 0;

    VEC_EACH (group, &summary_details(summary, figures->pair)->groups.named)
        sum = add_saturating(sum, (*group)->times.total);
    return !figures->pair->key.begin && sum > figures->times.total;
}

static int compare_self_times(const void *left, const void *right)
{
    const struct span_group *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers(b->times.self, a->times.self) ?: strcmp(a->label, b->label);
}

static void add_group(struct table *table, const struct span_group *group,
                      const struct text_options *options)
{
    AUTO_BUF label = {0};

    buf_puts(&label, group->label ?: "(others)");
    if (!options->is_full)
        shorten(&label, BRIEF_LABEL_LENGTH);
    table_add(table, "%s", "");
    add_group_figures(table, group);
    table_add(table, "%s", buf_text(&label));
}

static void print_groups(const struct summary *summary, const struct span_figures *figures,
                         const struct text_options *options, FILE *stream)
{
    const struct pair *pair = figures->pair;
    const struct span_groups *groups = &summary_details(summary, pair)->groups;
    VEC(const struct span_group *) ranked = {0};
    AUTO_BUF heading = {0};
    bool is_partial = false;
    struct table table;

    if (!pair_has_label(pair) || pair->doubt || options->labels.rows == 0)
        return;
    VEC_EACH (group, &groups->named)
        VEC_PUSH(&ranked, *group);
    buf_put_printable(&heading, pair->name);
    buf_printf(&heading, " BY %s", pair->label.begin ?: pair->label.end);
    if (labels_nest(summary, figures)) {
        VEC_SORT(&ranked, compare_self_times);
        buf_puts(&heading, ", most self time first");
    }
    table_start(&table, HEADINGS("", "COUNT", "TOTAL", "SELF", "P50", "P99", "MAX", heading.data));
    table.ends_with_text = true;
    for (size_t i = 0; i < ranked.count && i < options->labels.rows; i++) {
        add_group(&table, ranked.items[i], options);
        is_partial |= ranked.items[i]->uncounted > 0;
    }
    if (groups->others.durations.count)
        add_group(&table, &groups->others, options);
    table_finish(&table, stream);
    print_left_out(options->labels.rows, ranked.count, "--labels", stream);
    if (is_partial)
        fputs("(>= marks a label that may have more spans among the others)\n", stream);
    VEC_FREE(&ranked);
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
    if (summary_has_label_option(summary, pair))
        put_word(out, "--by=%s=%s", pair->name, pair->label.begin ?: pair->label.end ?: NO_ARGUMENT);
    put_word(out, "%s%s", *path == '-' ? "./" : "", path);
}

static void put_thread(struct buf *out, const struct recorded_thread *thread)
{
    buf_printf(out, "%s %" PRIu32 "/%" PRIu32, *thread->process->name ? thread->process->name : "-",
               thread->process->pid, thread->tid);
}

/* Prints nothing if there is no text. */
static void print_detail(const char *label, struct buf *text, const struct text_options *options,
                         FILE *stream)
{
    if (text->length == 0)
        return;
    if (!options->is_full)
        shorten(text, BRIEF_ARGUMENTS_LENGTH);
    fprintf(stream, "    %-6s", label);
    print_line(text, stream);
}

static void print_arguments(const struct timeline_span *span, const struct text_options *options,
                            FILE *stream)
{
    AUTO_BUF first = {0};
    AUTO_BUF last = {0};

    span_probe_put_text(&first, &span->first);
    span_probe_put_text(&last, &span->last);

    bool is_repeated = text_equal(buf_text(&first), buf_text(&last));
    print_detail("began", &first, options, stream);
    if (!is_repeated)
        print_detail("ended", &last, options, stream);
}

/* If the program skipped the span's end probe, the span took no longer than this. */
static void print_successor(const struct timeline_span *span, FILE *stream)
{
    AUTO_BUF line = {0};

    if (span->has_end || !span->superseded_at)
        return;
    buf_puts(&line, "    its thread began another after ");
    buf_put_duration(&line, (double)(span->superseded_at - span->start));
    print_line(&line, stream);
}

static bool is_notable_part(uint64_t time, const struct timeline_span *span)
{
    return time > (span->end - span->start) / 10;
}

static void print_inside(const struct timeline_span *span, const struct text_options *options,
                         FILE *stream)
{
    const struct timeline_span *inside = span->inside;
    AUTO_BUF name = {0};
    AUTO_BUF line = {0};

    if (!inside || !is_notable_part(inside->self, span))
        return;
    buf_put_duration(&line, (double)inside->self);
    buf_printf(&line, " in %s", span_name(&name, inside));
    if (!inside->first.role->label_field) {
        buf_putc(&line, '(');
        span_probe_put_text(&line, &inside->first);
        buf_putc(&line, ')');
    }
    print_detail("spent", &line, options, stream);
}

/*
 * Returns the wait that explains the span, or NULL. A timer may cut a long wait for a lock in two,
 * so within the span that took the time, a short last part counts too.
 */
static const struct span_wait *find_notable_wait(const struct timeline_span *span)
{
    const struct timeline_span *inside = span->inside;

    if (is_notable_part(span->longest_wait.duration, span))
        return &span->longest_wait;
    if (!inside || !inside->longest_wait.duration || !is_notable_part(inside->self, span))
        return NULL;

    const struct span_wait *wait = &inside->longest_wait;
    return is_notable_part(span->split->in[wait->state], span) ? wait : NULL;
}

static void print_waker(const struct timeline_span *span, FILE *stream)
{
    const struct span_wait *wait = find_notable_wait(span);
    AUTO_BUF line = {0};

    if (!wait)
        return;
    buf_puts(&line, "    woken by ");
    put_thread(&line, wait->waker);
    buf_puts(&line, ", after ");
    buf_put_duration(&line, (double)wait->duration);
    buf_printf(&line, " %s", state_names[wait->state].label);
    print_line(&line, stream);
}

/* Lists the states, longest first, but not those with a hundredth of the time or less. */
static void print_split(const struct scope *scope, const struct timeline_span *span, FILE *stream)
{
    uint64_t duration = span->end - span->start;
    struct time_split rest = *span->split;
    AUTO_BUF line = {0};

    for (;;) {
        enum thread_state state = split_longest_state(&rest);

        if (duration == 0 || rest.in[state] <= duration / 100)
            break;
        buf_puts(&line, line.length ? "; " : "    time  ");
        buf_put_duration(&line, (double)rest.in[state]);
        buf_printf(&line, " %s",
                   label_state(scope, state, (double)span->probe_cost / (double)duration));
        rest.in[state] = 0;
    }
    if (line.length)
        print_line(&line, stream);
}

static void print_span(const struct summary *summary, const struct timeline_span *span,
                       const struct text_options *options, FILE *stream)
{
    const struct scope *scope = &summary->selection->scope;
    AUTO_BUF line = {0};

    if (span->is_aborted)
        buf_puts(&line, "  aborted after ");
    else
        buf_puts(&line, span->has_end ? "  " : "  no end within ");
    buf_put_duration(&line, (double)(span->end - span->start));
    buf_puts(&line, " in ");
    put_thread(&line, span->thread);
    if (span->end_thread != span->thread) {
        buf_puts(&line, ", ended in ");
        put_thread(&line, span->end_thread);
    }
    print_line(&line, stream);
    print_arguments(span, options, stream);
    print_successor(span, stream);
    print_inside(span, options, stream);
    print_waker(span, stream);
    if (span->split && scope->has_switches)
        print_split(scope, span, stream);
    buf_puts(&line, "    ");
    put_view_command(&line, summary, span);
    print_line(&line, stream);
}

static void print_heading(const char *heading, const struct pair *pair, FILE *stream)
{
    AUTO_BUF line = {0};

    buf_printf(&line, "%s %s", heading, pair->name);
    fputc('\n', stream);
    print_line(&line, stream);
}

static void print_slowest(const struct summary *summary, const struct pair *pair,
                          const struct text_options *options, FILE *stream)
{
    const struct longest_spans *slowest = &summary_details(summary, pair)->slowest;

    if (slowest->spans.count == 0 || pair->doubt)
        return;
    print_heading("SLOWEST", pair, stream);
    VEC_EACH (span, &slowest->spans)
        print_span(summary, *span, options, stream);
}

void print_costliest(const struct summary *summary, const struct text_options *options,
                     FILE *stream)
{
    bool has_led = false;

    VEC_EACH (each, &summary->featured) {
        const struct span_figures *figures = *each;
        const struct pair *pair = figures->pair;
        /* The only span of a pair without a label is already a row of the table SPAN. */
        bool has_answer = !pair->doubt && figures->durations.count > (pair_has_label(pair) ? 0 : 1);
        bool leads = has_answer && !has_led;
        bool shows_groups =
            leads || options->labels.is_asked || summary_has_label_option(summary, pair);
        bool groups_come_first = labels_nest(summary, figures);

        has_led |= leads;
        if (shows_groups && groups_come_first)
            print_groups(summary, figures, options, stream);
        if (leads || options->slowest.is_asked || (options->is_full && has_answer))
            print_slowest(summary, pair, options, stream);
        if (shows_groups && !groups_come_first)
            print_groups(summary, figures, options, stream);
    }
}

void print_aborted(const struct summary *summary, const struct text_options *options, FILE *stream)
{
    bool is_brief = !options->is_full && !options->slowest.is_asked;

    VEC_EACH (figures, &summary->featured) {
        const struct pair *pair = (*figures)->pair;
        const struct longest_spans *aborted = &summary_details(summary, pair)->aborted;

        if (aborted->spans.count == 0 || pair->doubt)
            continue;

        AUTO_FREE char *heading = xasprintf("%" PRIu64 " ABORTED", (*figures)->aborted);
        print_heading(heading, pair, stream);
        VEC_EACH (span, &aborted->spans) {
            print_span(summary, *span, options, stream);
            if (is_brief)
                return;
        }
    }
}

void print_unended(const struct summary *summary, const struct text_options *options, FILE *stream)
{
    bool is_brief = !options->is_full && !options->slowest.is_asked;
    size_t listed = 0;

    VEC_EACH (figures, &summary->featured) {
        const struct pair *pair = (*figures)->pair;
        const struct longest_spans *unended = &summary_details(summary, pair)->unended;
        size_t count = unended->spans.count;

        if (count == 0 || pair->doubt || (is_brief && listed == BRIEF_UNENDED_PAIRS))
            continue;
        if (is_brief && listed > 0)
            count = 1;
        listed++;
        print_heading("NEVER ENDED", pair, stream);
        for (size_t i = 0; i < count; i++)
            print_span(summary, unended->spans.items[i], options, stream);
    }
}
