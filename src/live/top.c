#include "live/top.h"

#include <errno.h>

#include "base/order.h"
#include "base/text.h"
#include "live/backlog.h"
#include "live/live-spans.h"

/* All times are in ticks. */
struct top {
    const struct top_options *options;
    struct backlog backlog;
    struct live_spans spans;
    struct top_figures figures;
    uint64_t interval_start;
    VEC(uint64_t) counts; /* by class id */
    /* These two last until the spans are refreshed. */
    bool *wanted;              /* by class id; all are */
    struct top_span **by_pair; /* by the pair's index */
    bool has_stopped;
    int write_error; /* errno, if standard output failed */
    struct error *error;
};

/* A span with a label goes only into its group, and add_groups() sums those up. */
static void take_span(void *context, const struct open_span *open, const struct span_hit *end)
{
    struct top *top = context;
    const struct pair *pair = open->role->pair;
    struct top_span *figures = top->by_pair[pair->index];
    uint64_t duration = end->event->time - open->start;
    const struct span_role *role = pair->label.begin ? open->role : end->role;
    struct trace_value values[TRACE_MAX_FIELDS];
    struct timeline_span span;

    if (!role->label_field || top->options->style.labels == 0) {
        distribution_add(&figures->durations, duration);
        return;
    }
    trace_decode_fields(role->class, pair->label.begin ? open->fields : end->event->fields, values);
    span_describe(&span, open, end->event->time);
    span_describe_end(&span, end);
    span_groups_add(&figures->groups, role_value(role, values, role->label_field), &span,
                    (struct span_times){.total = duration});
}

static void add_groups(struct top_span *span)
{
    VEC_EACH (group, &span->groups.named)
        distribution_merge(&span->durations, &(*group)->durations);
    distribution_merge(&span->durations, &span->groups.others.durations);
}

static void take_open_span(void *context, const struct open_span *span)
{
    const struct top *top = context;
    struct top_span *figures = top->by_pair[span->role->pair->index];

    if (!live_span_may_end(span))
        return;
    figures->open_count++;
    figures->longest_open = time_later(figures->longest_open, top->spans.now - span->start);
}

static void take_event(void *context, struct trace_event *event)
{
    struct top *top = context;

    if (event->class->id == TRACE_LOSS_CLASS)
        top->figures.lost += trace_event_loss(event);
    else
        top->counts.items[event->class->id]++;
    live_spans_take(&top->spans, event);
}

static struct top_span *find_span(struct top *top, const char *name)
{
    VEC_EACH (span, &top->figures.spans)
        if (text_equal((*span)->name, name))
            return *span;

    struct top_span *added = xcalloc(1, sizeof *added);
    added->name = xstrdup(name);
    VEC_PUSH(&top->figures.spans, added);
    return added;
}

static void take_doubts(struct top *top)
{
    live_spans_judge(&top->spans);
    VEC_EACH (pair, &top->spans.tables.table.pairs) {
        struct top_span *span = top->by_pair[(*pair)->index];

        if ((*pair)->doubt && !span->doubt)
            span->doubt = xstrdup((*pair)->doubt);
    }
}

static bool refresh(struct top *top)
{
    size_t class_count = top->spans.schema->classes.count;

    if (!live_spans_refresh(&top->spans, top->backlog.output->clock, top->error))
        return false;
    while (top->counts.count < class_count)
        VEC_PUSH(&top->counts, 0);
    top->wanted = memset(xreallocarray(top->wanted, class_count, 1), true, class_count);
    free(top->by_pair);
    top->by_pair = xcalloc(top->spans.tables.table.pairs.count, sizeof *top->by_pair);
    VEC_EACH (pair, &top->spans.tables.table.pairs)
        top->by_pair[(*pair)->index] = find_span(top, (*pair)->name);
    return true;
}

static int compare_probes(const void *left, const void *right)
{
    const struct top_probe *a = left, *b = right;

    return compare_numbers(b->count, a->count) ?: strcmp(a->name, b->name);
}

static int compare_spans(const void *left, const void *right)
{
    const struct top_span *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers((uint64_t)b->durations.sum, (uint64_t)a->durations.sum)
               ?: strcmp(a->name, b->name);
}

static void list_probes(struct top *top)
{
    const struct probe_table *table = &top->spans.tables.table;

    for (size_t id = 0; id < top->counts.count; id++)
        if (table->by_class[id])
            table->by_class[id]->count += top->counts.items[id];
    VEC_EACH (each, &table->probes) {
        const struct traced_probe *probe = *each;
        bool is_paired = probe->automatic.begins || probe->automatic.ends ||
                         probe->requested.begins || probe->requested.ends;

        if (probe->count)
            VEC_PUSH(&top->figures.probes,
                     (struct top_probe){probe->name, probe->count, is_paired});
        top->figures.events += probe->count;
    }
    VEC_SORT(&top->figures.probes, compare_probes);
}

static void clear_figures(struct top *top)
{
    VEC_EACH (span, &top->figures.spans) {
        distribution_free(&(*span)->durations);
        span_groups_free(&(*span)->groups);
        free((*span)->doubt);
        free((*span)->name);
        free(*span);
    }
    VEC_FREE(&top->figures.spans);
    VEC_FREE(&top->figures.probes);
    top->figures = (struct top_figures){0};
    top->counts.count = 0;
}

static bool end_interval(struct top *top, uint64_t end)
{
    const struct trace_clock *clock = &top->spans.schema->clock;
    struct top_figures *figures = &top->figures;

    top->spans.now = end;
    live_spans_visit_open(&top->spans, take_open_span, top);
    take_doubts(top);
    list_probes(top);
    VEC_EACH (span, &figures->spans) {
        add_groups(*span);
        distribution_finish(&(*span)->durations);
        span_groups_finish(&(*span)->groups);
    }
    VEC_SORT(&figures->spans, compare_spans);
    figures->tick_length = trace_tick_length(clock);
    figures->end = end - clock->start_ticks;
    figures->length = end - top->interval_start;
    if (!top_print(figures, &top->options->style, stdout))
        top->write_error = errno;
    clear_figures(top);
    top->interval_start = end;
    return !top->write_error && refresh(top);
}

static bool advance(struct top *top, uint64_t limit, bool is_last)
{
    uint64_t length = trace_ticks_in(&top->spans.schema->clock, top->options->interval);

    /* Attaching takes a while, which would make the first rates too low. */
    top->interval_start = time_later(top->interval_start, top->backlog.output->attach_ticks);
    if (live_spans_need_refresh(&top->spans)) {
        take_doubts(top);
        if (!refresh(top))
            return false;
    }
    while (top->interval_start < limit) {
        uint64_t end = time_earlier(top->interval_start + length, limit);

        backlog_read(&top->backlog, end, top->wanted, take_event, top);
        if (end == limit && !is_last)
            break;
        if (!end_interval(top, end))
            return false;
    }
    backlog_shrink(&top->backlog, 0);
    return true;
}

static void read_more(void *context, uint64_t limit)
{
    struct top *top = context;

    top->has_stopped = top->has_stopped || !advance(top, limit, false);
}

static void start(void *context, struct output *output, bool has_exit_statuses)
{
    struct top *top = context;

    (void)has_exit_statuses;
    backlog_start(&top->backlog, output);
    top->backlog.read_more = read_more;
    top->backlog.context = top;
    top->spans =
        (struct live_spans){top->backlog.schema, &top->options->spans, take_span, .context = top};
    top->interval_start = output->clock->start_ticks;
}

static bool poll(void *context)
{
    struct top *top = context;

    read_more(top, backlog_settle(&top->backlog));
    return !top->has_stopped;
}

static void finish(void *context, struct findings *findings)
{
    struct top *top = context;
    string_list names = {0};

    if (top->has_stopped || !advance(top, top->backlog.output->end_ticks, true))
        return;
    live_spans_list_unknown(&top->spans, &names);
    warn_of_unknown_names(findings, &names);
    VEC_FREE(&names);
}

int top(const struct top_options *options, const struct record_options *recording,
        struct findings *findings, struct error *error)
{
    struct top top = {options, .error = error};
    struct record_hooks hooks = {&top, start, poll, .finish = finish};
    struct record_options hooked = *recording;
    AUTO_BUF summary = {0};

    hooked.hooks = &hooks;

    int status = record(&hooked, findings, &summary, error);
    /* A reader that has had enough, such as head, is no failure. */
    clearerr(stdout);
    errno = top.write_error;
    if (errno && errno != EPIPE)
        error_errno(error, NULL, "write to standard output");
    clear_figures(&top);
    live_spans_free(&top.spans);
    backlog_free(&top.backlog);
    VEC_FREE(&top.counts);
    free(top.wanted);
    free(top.by_pair);
    return status;
}
