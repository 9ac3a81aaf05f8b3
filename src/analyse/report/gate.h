/* Checks the conditions of `report --require`, and compares a summary with a baseline. */
#pragma once

#include "analyse/report/summary.h"

/* Such as "app:request.p99 < 5ms". The strings belong to the caller. */
struct condition {
    const char *text;
    size_t span_length; /* the span's name starts the text */
    size_t figure;
    bool wants_less;
    bool allows_equal;
    const char *limit_text;

    /* The caller reads these from `limit_text`. */
    bool is_relative;
    double limit; /* nanoseconds, a count, or percent more than the baseline */
};

typedef VEC(struct condition) condition_list;

/* Parses all but the limit. Returns false if the text has no known figure or no comparison. */
bool condition_parse(struct condition *condition, const char *text);
bool condition_is_on_time(const struct condition *condition);
/* Returns whether it holds, or else appends why not. `baseline` is needed if it is relative. */
bool condition_holds(const struct condition *condition, const struct summary *summary,
                     const struct summary *baseline, struct buf *reason);

/* Prints the table that has so many pairs' figures beside the baseline's. */
void print_comparison(const struct summary *summary, const struct summary *baseline, size_t limit,
                      FILE *stream);
