/*
 * Measures the time that lies inside at least one ended span of a set, however the spans nest or
 * overlap. A span that never ends adds nothing. The cost for each span is constant on average.
 *
 * Each open span has a mark, which holds the total at the time when the span began. When the span
 * ends, the total becomes that one plus all the time since. Open spans that began later are then
 * covered so far, and so they share one new mark, as if they had only just begun.
 */
#pragma once

#include "analyse/timeline/states.h"
#include "base/order.h"
#include "base/vec.h"

struct coverage_mark {
    uint64_t first_serial; /* the mark serves open spans from this one up to the next mark's */
    size_t open_count;
    uint64_t time;
    uint64_t total;
};

/* The thread's time by state, and the coverage's, at a mark. */
struct coverage_splits {
    struct time_split thread;
    struct time_split covered;
};

/* A zeroed value is empty. */
struct coverage {
    uint64_t total;
    VEC(struct coverage_mark) marks;
    VEC(struct coverage_splits) splits; /* one for each mark, if the caller keeps states */
};

/* Spans are known by serial numbers, which must rise. `now` may be NULL, but then always. */
static inline void coverage_begin(struct coverage *coverage, uint64_t serial, uint64_t time,
                                  const struct coverage_splits *now)
{
    VEC_PUSH(&coverage->marks, (struct coverage_mark){serial, 1, time, coverage->total});
    if (now)
        VEC_PUSH(&coverage->splits, *now);
}

/* Returns the index of an open span's mark. */
static inline size_t coverage_find(const struct coverage *coverage, uint64_t serial)
{
    const struct coverage_mark *marks = coverage->marks.items;
    size_t last = coverage->marks.count - 1;

    if (marks[last].first_serial <= serial)
        return last;
    return BISECT(i, 0, last, marks[i].first_serial > serial) - 1;
}

/* Returns how much the total would grow if a span with this mark ended. */
static inline uint64_t coverage_gain(const struct coverage *coverage, size_t at, uint64_t time)
{
    const struct coverage_mark *mark = &coverage->marks.items[at];

    return mark->total + (time - mark->time) - coverage->total;
}

/* Returns how much the span adds to the total. `now` must include that time. */
static inline uint64_t coverage_end(struct coverage *coverage, uint64_t serial, uint64_t time,
                                    const struct coverage_splits *now)
{
    size_t at = coverage_find(coverage, serial);
    struct coverage_mark *mark = &coverage->marks.items[at];
    uint64_t added = coverage_gain(coverage, at, time);

    for (size_t i = at + 1; i < coverage->marks.count; i++)
        mark->open_count += coverage->marks.items[i].open_count;
    mark->open_count--;
    mark->time = time;
    mark->total = coverage->total += added;
    coverage->marks.count = mark->open_count ? at + 1 : at;
    if (now) {
        coverage->splits.items[at] = *now;
        coverage->splits.count = coverage->marks.count;
    }
    return added;
}

/* Forgets a span that will never end. */
void coverage_abandon(struct coverage *coverage, uint64_t serial, size_t still_open);
void coverage_free(struct coverage *coverage);
