#include "analyse/timeline/longest-spans.h"

#include "base/order.h"

/* One allocation holds a span and all that it points to. */
struct span_copy {
    struct timeline_span span;
    struct timeline_span inside;
    struct time_split split;
    uint8_t fields[];
};

static int compare_spans(const void *left, const void *right)
{
    const struct timeline_span *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers(b->end - b->start, a->end - a->start)
               ?: compare_numbers(a->start, b->start)
               ?: compare_numbers(a->thread->index, b->thread->index);
}

/* Returns the end of the copied fields. */
static uint8_t *move_fields(struct span_probe *probe, uint8_t *place)
{
    if (probe->size)
        memcpy(place, probe->fields, probe->size);
    probe->fields = place;
    return place + probe->size;
}

void longest_spans_add(struct longest_spans *longest, const struct timeline_span *span,
                       size_t limit)
{
    if (limit == 0 || span->end - span->start < longest->least)
        return;

    size_t size =
        span->first.size + span->last.size + (span->inside ? span->inside->first.size : 0);
    struct span_copy *copy = xcalloc(1, sizeof *copy + size);
    copy->span = *span;
    copy->span.shares = NULL;

    uint8_t *place = move_fields(&copy->span.first, copy->fields);
    place = move_fields(&copy->span.last, place);
    if (span->inside) {
        copy->inside = *span->inside;
        copy->inside.shares = NULL;
        move_fields(&copy->inside.first, place);
        copy->span.inside = &copy->inside;
    }
    if (span->split) {
        copy->split = *span->split;
        copy->span.split = &copy->split;
    }
    VEC_PUSH(&longest->spans, &copy->span);
    if (longest->spans.count / 2 >= limit)
        longest_spans_finish(longest, limit);
}

void longest_spans_finish(struct longest_spans *longest, size_t limit)
{
    VEC_SORT(&longest->spans, compare_spans);
    while (longest->spans.count > limit) {
        struct timeline_span *dropped = longest->spans.items[--longest->spans.count];

        longest->least = dropped->end - dropped->start + 1;
        free(dropped);
    }
}

void longest_spans_free(struct longest_spans *longest)
{
    VEC_EACH (span, &longest->spans)
        free(*span);
    VEC_FREE(&longest->spans);
}
