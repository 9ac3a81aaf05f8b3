/* A growing array of any type. A zeroed one is empty. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* The macros below evaluate `vec` more than once. A push may move the items. */
#define VEC_PUSH(vec, ...)                                                                         \
    do {                                                                                           \
        if ((vec)->count == (vec)->capacity) {                                                     \
            (vec)->capacity = (vec)->capacity ? 2 * (vec)->capacity : 8;                           \
            (vec)->items = xreallocarray((vec)->items, (vec)->capacity, sizeof *(vec)->items);     \
        }                                                                                          \
        (vec)->items[(vec)->count] = (__VA_ARGS__);                                                \
        (vec)->count++;                                                                            \
    } while (0)

#define VEC_INSERT(vec, index, ...)                                                                \
    do {                                                                                           \
        const size_t vec_index = (index);                                                          \
        const __typeof__(*(vec)->items) vec_item = (__VA_ARGS__);                                  \
                                                                                                   \
        VEC_PUSH(vec, vec_item);                                                                   \
        memmove((vec)->items + vec_index + 1, (vec)->items + vec_index,                            \
                ((vec)->count - 1 - vec_index) * sizeof vec_item);                                 \
        (vec)->items[vec_index] = vec_item;                                                        \
    } while (0)

#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec)->items) *(item) = (vec)->items;                                         \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define VEC_FREE(vec)                                                                              \
    do {                                                                                           \
        free((vec)->items);                                                                        \
        (vec)->items = NULL;                                                                       \
        (vec)->count = (vec)->capacity = 0;                                                        \
    } while (0)

/* A list of strings that it does not own. */
typedef VEC(const char *) string_list;
