#include "analyse/timeline/coverage.h"

static void remove_unused_marks(struct coverage *coverage)
{
    bool has_splits = coverage->splits.count > 0;
    size_t kept = 0;

    for (size_t i = 0; i < coverage->marks.count; i++) {
        if (coverage->marks.items[i].open_count == 0)
            continue;
        if (has_splits)
            coverage->splits.items[kept] = coverage->splits.items[i];
        coverage->marks.items[kept++] = coverage->marks.items[i];
    }
    coverage->marks.count = kept;
    coverage->splits.count = has_splits ? kept : 0;
}

void coverage_abandon(struct coverage *coverage, uint64_t serial, size_t still_open)
{
    coverage->marks.items[coverage_find(coverage, serial)].open_count--;
    if (coverage->marks.count > 2 * still_open)
        remove_unused_marks(coverage);
}

void coverage_free(struct coverage *coverage)
{
    VEC_FREE(&coverage->marks);
    VEC_FREE(&coverage->splits);
}
