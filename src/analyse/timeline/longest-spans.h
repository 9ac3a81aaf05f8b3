/* Keeps copies of the longest spans that it is shown. */
#pragma once

#include "analyse/timeline/timeline-observer.h"

/* A zeroed value is empty. */
struct longest_spans {
    /* longest_spans_finish() sorts them, longest first. They have no shares. */
    VEC(struct timeline_span *) spans;
    uint64_t least; /* a span that is shorter than this would not be kept */
};

void longest_spans_add(struct longest_spans *longest, const struct timeline_span *span,
                       size_t limit);
void longest_spans_finish(struct longest_spans *longest, size_t limit);
void longest_spans_free(struct longest_spans *longest);
