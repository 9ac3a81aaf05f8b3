/* Sorting, and searching what is sorted. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/* qsort() does not take the NULL of an empty array. */
#define VEC_SORT(vec, compare)                                                                     \
    ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

static inline int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

/*
 * The first `index` from `low` to before `high` for which `is_reached` holds, or else `high`. Once
 * it holds, it must hold for every later index.
 */
#define BISECT(index, low, high, is_reached)                                                       \
    ({                                                                                             \
        size_t bisect_low = (low), bisect_high = (high);                                           \
                                                                                                   \
        while (bisect_low < bisect_high) {                                                         \
            const size_t index = (bisect_low + bisect_high) / 2;                                   \
                                                                                                   \
            if (is_reached)                                                                        \
                bisect_high = (index);                                                             \
            else                                                                                   \
                bisect_low = (index) + 1;                                                          \
        }                                                                                          \
        bisect_low;                                                                                \
    })
