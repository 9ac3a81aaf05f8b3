/* Sorting. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define SORT(vec, compare)                                                                         \
    ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

static inline int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}
