/* Keeps one copy of each name, so that equal names can be compared as pointers. */
#pragma once

#include <string.h>

#include "base/map.h"
#include "base/memory.h"

/* A zeroed pool is empty. */
struct name_pool {
    struct map copies;
    struct arena arena;
};

/* Returns the pool's copy of the name, which is valid until the pool is freed. */
static inline const char *name_pool_intern(struct name_pool *pool, const char *name)
{
    size_t length = strlen(name);
    char *copy = map_get(&pool->copies, name, length);

    if (!copy) {
        copy = arena_strdup(&pool->arena, name);
        *map_slot(&pool->copies, copy, length) = copy;
    }
    return copy;
}

static inline void name_pool_free(struct name_pool *pool)
{
    map_free(&pool->copies);
    arena_free(&pool->arena);
}
