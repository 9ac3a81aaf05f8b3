/*
 * The span matcher: it pairs the probes that begin and end a span of time. It keeps only the open
 * spans. spans.c adds up their times for a trace, and live/ watches them during a recording.
 *
 * Without a key, an end closes the latest open span of its pair in its own thread. So spans may
 * recurse, and spans of different pairs may nest or overlap. With a key, an end closes the latest
 * open span with the same value: in its own thread if there is one, or else in its process. A span
 * always counts for the thread in which it began.
 *
 * A probe with the tag @aborts marks its thread's open spans as aborted. Such a span may still end,
 * as a query that says ROLLBACK does. So it stays open until its thread begins another of its pair.
 */
#pragma once

#include "analyse/timeline/key-survey.h"
#include "analyse/timeline/time-window.h"
#include "analyse/timeline/timeline-observer.h"

/* One thread's open spans of one pair. */
struct span_stack {
    const struct recorded_thread *thread;
    struct open_span *latest; /* the one that began last, or NULL */
    size_t count;
    uint64_t key_seed;
    struct survey_stack survey;
};

struct open_span {
    struct hash_link key; /* in the matcher's `by_key`, if the role has a key */
    struct span_stack *stack;
    struct open_span *earlier; /* this also links the free list */
    struct open_span *later;
    uint64_t start;
    uint64_t superseded_at;
    uint64_t aborted_at; /* or 0 */

    /* The event that began it. */
    const struct span_role *role;
    uint8_t *fields;
    size_t fields_size;
    size_t fields_capacity;
};

/* What all threads share. A zeroed value has no spans. */
struct matcher {
    struct hash_index by_key; /* the open spans that have a key */
    struct open_span *spare;  /* a free list, so that memory does not grow with the trace */
    struct arena arena;
};

/* One event, in one of its roles. */
struct span_hit {
    struct span_stack *stack; /* of the event's thread */
    const struct span_role *role;
    const struct trace_event *event;
    const struct trace_value *values; /* its fields, if the role needs them */
};

void span_stack_start(struct span_stack *stack, const struct recorded_thread *thread,
                      const struct pair *pair);

/* Takes an event whose class aborts spans. Returns whether that marked the stack's latest span. */
bool span_stack_abort(struct span_stack *stack, const struct trace_event *event);

/* While this is true, the latest span must be closed before another begins. */
static inline bool span_stack_has_aborted(const struct span_stack *stack)
{
    return stack->latest && stack->latest->aborted_at;
}

/* These two serve the inline functions below. */
void matcher_add_key(struct matcher *matcher, struct open_span *span, const struct span_hit *hit);
struct open_span *matcher_find_by_key(const struct matcher *matcher, const struct span_hit *hit,
                                      uint64_t lost_at);

static inline void span_supersede(struct open_span *span, uint64_t time)
{
    if (span && !span->superseded_at)
        span->superseded_at = time;
}

/*
 * Returns the start of `size` bytes, which must be the same number each time. The caller's part of
 * them is zeroed, or as it was when the span was recycled.
 */
static inline struct open_span *matcher_begin(struct matcher *matcher, const struct span_hit *hit,
                                              size_t size)
{
    struct span_stack *stack = hit->stack;
    struct open_span *span = matcher->spare ?: arena_alloc(&matcher->arena, size);
    size_t fields_size = hit->event->fields_size;

    matcher->spare = span->earlier;
    span->stack = stack;
    span->earlier = stack->latest;
    span->later = NULL;
    span->start = hit->event->time;
    span->superseded_at = span->aborted_at = 0;
    span->role = hit->role;
    if (span->earlier)
        span->earlier->later = span;
    stack->latest = span;
    stack->count++;

    if (fields_size > span->fields_capacity) {
        span->fields = xreallocarray(span->fields, fields_size, 1);
        span->fields_capacity = fields_size;
    }
    span->fields_size = fields_size;
    if (fields_size)
        memcpy(span->fields, hit->event->fields, fields_size);

    if (hit->role->key_field)
        matcher_add_key(matcher, span, hit);
    else if (!hit->role->pair->key.begin)
        span_supersede(span->earlier, span->start);
    return span;
}

/*
 * Returns the span that an end closes, or NULL. `lost_at` is when the end's thread last lost
 * events. The true end of a span that began before then may be among them.
 */
static inline struct open_span *matcher_find(const struct matcher *matcher,
                                             const struct span_hit *hit, uint64_t lost_at)
{
    return hit->role->key_field ? matcher_find_by_key(matcher, hit, lost_at) : hit->stack->latest;
}

/* The span is no longer open, but can be read until it is recycled. */
static inline void matcher_close(struct matcher *matcher, struct open_span *span)
{
    if (span->role->key_field)
        hash_index_remove(&matcher->by_key, &span->key);
    if (span->later)
        span->later->earlier = span->earlier;
    else
        span->stack->latest = span->earlier;
    if (span->earlier)
        span->earlier->later = span->later;
    span->stack->count--;
}

static inline void matcher_recycle(struct matcher *matcher, struct open_span *span)
{
    span->earlier = matcher->spare;
    matcher->spare = span;
}

/* Every span must have been recycled. */
void matcher_free(struct matcher *matcher);

/*
 * Describes an open span as if it never ended. This assigns each member, since an initialiser
 * compiles to a slow `rep stos`.
 */
static inline void span_describe(struct timeline_span *out, const struct open_span *span,
                                 uint64_t end)
{
    out->thread = out->end_thread = span->stack->thread;
    out->pair = span->role->pair;
    out->start = span->start;
    out->end = time_later(end, span->start);
    out->has_end = out->is_aborted = out->nests = false;
    out->self = out->probe_cost = 0;
    out->tag = NULL;
    out->superseded_at = span->superseded_at;
    out->first = (struct span_probe){span->role, span->fields, span->fields_size};
    out->last = (struct span_probe){0};
    out->split = NULL;
    out->shares = NULL;
    out->inside = NULL;
    out->longest_wait.duration = 0;
}

/* Adds its end to such a description. */
static inline void span_describe_end(struct timeline_span *out, const struct span_hit *hit)
{
    out->end_thread = hit->stack->thread;
    out->has_end = true;
    out->last = (struct span_probe){hit->role, hit->event->fields, hit->event->fields_size};
}
