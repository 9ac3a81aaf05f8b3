#include "viewer/tables.h"

#include <string.h>

#include "analyse/timeline/span-probes.h"
#include "base/json.h"

enum {
    /* For descriptions, and for labels. The page reads each as one string, which a browser limits.
     */
    MAX_TEXT_SIZE = 128 << 20,
};

static size_t number_of(struct tables *tables, struct numbering *numbering, const void *key,
                        size_t size)
{
    size_t *number = map_get(&numbering->numbers, key, size);

    if (!number) {
        char *copy = memcpy(arena_alloc(&tables->arena, size + 1), key, size);

        number = arena_alloc(&tables->arena, sizeof *number);
        *number = numbering->keys.count;
        *map_slot(&numbering->numbers, copy, size) = number;
        VEC_PUSH(&numbering->keys, copy);
    }
    return *number;
}

static size_t detail_of(struct tables *tables, const char *name)
{
    return name ? number_of(tables, &tables->details, name, strlen(name)) + 1 : 0;
}

static void add_event(void *context, const struct trace_event *event,
                      const struct recorded_thread *thread)
{
    struct tables *tables = context;
    bool is_full = tables->events.row_count == tables->max_events ||
                   tables->descriptions.length > MAX_TEXT_SIZE ||
                   tables->span_labels_size > MAX_TEXT_SIZE;

    if (is_full && tables->cut == NOT_CUT)
        tables->cut = event->time;
    if (event->time >= tables->cut)
        return;

    struct event_origin origin = {thread ? thread->index + 1 : 0, event->pid, event->tid, ""};
    memcpy(origin.name, event->process, strnlen(event->process, TRACE_NAME_SIZE - 1));

    size_t origin_number = number_of(tables, &tables->origins, &origin, sizeof origin);
    COLUMNS_ADD(&tables->events, event->time, origin_number, event->class->id,
                (uint32_t)event->cpu + 1, event->size);

    struct trace_value values[TRACE_MAX_FIELDS];
    trace_event_values(event, values);
    describe_event(tables->describer, &tables->descriptions, event->class, values);
    buf_putc(&tables->descriptions, '\n');
}

static void add_interval(void *context, const struct timeline_interval *interval)
{
    struct tables *tables = context;

    if (interval->start < tables->cut)
        COLUMNS_ADD(&tables->intervals, interval->end, interval->end - interval->start,
                    interval->thread->index, interval->state, (uint32_t)interval->cpu + 1,
                    detail_of(tables, interval->detail));
}

static void add_call(void *context, const struct timeline_call *call)
{
    struct tables *tables = context;

    if (call->start < tables->cut)
        COLUMNS_ADD(&tables->calls, call->end, call->end - call->start, call->thread->index,
                    detail_of(tables, call->name));
}

static void add_wakeup(void *context, const struct timeline_wakeup *wakeup)
{
    struct tables *tables = context;

    if (wakeup->time < tables->cut)
        COLUMNS_ADD(&tables->wakeups, wakeup->time, wakeup->woken->index,
                    wakeup->waker ? wakeup->waker->index + 1 : 0, wakeup->is_from_interrupt);
}

/* Most spans have only self time. To keep the page small, those get no rows. */
static void add_shares(struct tables *tables, const span_shares *shares)
{
    if (shares->count == 1 && !shares->items[0].pair)
        return;
    VEC_EACH (share, shares)
        COLUMNS_ADD(&tables->shares, tables->spans.row_count,
                    share->pair ? share->pair->index + 1 : 0, share->time);
}

/* Returns the number of the span's label plus 1, or 0 for none. No two pairs share a number. */
static size_t label_of(struct tables *tables, const struct timeline_span *span)
{
    struct buf *key = &tables->label_key;
    size_t known_count = tables->span_labels.keys.count;

    if (!pair_has_label(span->pair))
        return 0;
    key->length = 0;
    buf_append(key, (const char *)&span->pair->index, sizeof span->pair->index);
    if (!span_put_label(key, span))
        return 0;

    size_t number = number_of(tables, &tables->span_labels, key->data, key->length);
    if (number == known_count)
        tables->span_labels_size += key->length;
    return number + 1;
}

/* A histogram covers the whole trace, so the page needs to know where to send a click on any bar.
 */
static void add_late_span(struct tables *tables, const struct timeline_span *span)
{
    struct late_span late = {span->thread->index, span->pair->index, span->start,
                             span->end - span->start};
    const uint64_t bar[] = {late.thread, late.pair, magnitude_of(late.duration)};
    size_t number = number_of(tables, &tables->bars, bar, sizeof bar);

    if (number == tables->late_spans.count)
        VEC_PUSH(&tables->late_spans, late);
    else if (late.duration > tables->late_spans.items[number].duration)
        tables->late_spans.items[number] = late;
}

static void add_span(void *context, const struct timeline_span *span)
{
    struct tables *tables = context;

    if (span->start >= tables->cut) {
        if (span->has_end)
            add_late_span(tables, span);
        return;
    }
    for (enum thread_state state = 0; span->split && state < STATE_COUNT; state++)
        if (span->split->in[state])
            COLUMNS_ADD(&tables->splits, tables->spans.row_count, state, span->split->in[state]);
    add_shares(tables, span->shares);
    COLUMNS_ADD(&tables->spans, span->end, span->end - span->start, span->thread->index,
                span->pair->index, span->has_end, span->end_thread->index, label_of(tables, span),
                span->probe_cost);
}

struct timeline_observer tables_start(struct tables *tables, const struct trace_schema *schema,
                                      uint64_t max_events)
{
    *tables = (struct tables){
        .max_events = max_events,
        .cut = NOT_CUT,
        .describer = describer_new(schema),
    };
    return (struct timeline_observer){
        .context = tables,
        .event = add_event,
        .interval = add_interval,
        .call = add_call,
        .wakeup = add_wakeup,
        .span = add_span,
        .shares_until = &tables->cut,
    };
}

static void put_span_labels(const struct tables *tables, struct buf *page)
{
    AUTO_BUF text = {0};
    struct json json = {.out = &text};

    json_open(&json, NULL, '[');
    VEC_EACH (key, &tables->span_labels.keys)
        json_string(&json, NULL, *key + sizeof(size_t));
    json_close(&json, ']');
    block_put(page, "labels", text.data, text.length);
}

static void put_late_spans(const struct tables *tables, struct buf *page)
{
    struct columns columns = {0};

    VEC_EACH (late, &tables->late_spans)
        COLUMNS_ADD(&columns, late->start + late->duration, late->duration, late->thread,
                    late->pair);
    block_put_columns(page, "late", &columns);
    columns_free(&columns);
}

void tables_put(const struct tables *tables, struct buf *page)
{
    block_put_columns(page, "events", &tables->events);
    block_put_columns(page, "intervals", &tables->intervals);
    block_put_columns(page, "calls", &tables->calls);
    block_put_columns(page, "wakeups", &tables->wakeups);
    block_put_columns(page, "spans", &tables->spans);
    block_put_columns(page, "splits", &tables->splits);
    block_put_columns(page, "shares", &tables->shares);
    put_late_spans(tables, page);
    put_span_labels(tables, page);
    block_put(page, "descriptions", buf_text(&tables->descriptions), tables->descriptions.length);
}

static void numbering_free(struct numbering *numbering)
{
    map_free(&numbering->numbers);
    VEC_FREE(&numbering->keys);
}

void tables_free(struct tables *tables)
{
    struct columns *all[] = {&tables->events, &tables->intervals, &tables->calls, &tables->wakeups,
                             &tables->spans,  &tables->splits,    &tables->shares};

    for (size_t i = 0; i < COUNT_OF(all); i++)
        columns_free(all[i]);
    buf_free(&tables->descriptions);
    numbering_free(&tables->origins);
    numbering_free(&tables->details);
    numbering_free(&tables->span_labels);
    buf_free(&tables->label_key);
    numbering_free(&tables->bars);
    VEC_FREE(&tables->late_spans);
    describer_free(tables->describer);
    arena_free(&tables->arena);
}
