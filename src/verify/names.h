/* Maps whose keys are whole strings, and maps that are used only as sets of keys. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/map.h"

/* Returns false if the map had the key already. The key must outlive the map. */
static inline bool map_add_key(struct map *keys, const char *key, size_t length)
{
    void **slot = map_slot(keys, key, length);
    bool is_new = !*slot;

    *slot = keys;
    return is_new;
}

static inline bool name_add(struct map *names, const char *name)
{
    return map_add_key(names, name, strlen(name));
}

/* Returns NULL if the name is absent. */
static inline void *name_get(const struct map *map, const char *name)
{
    return map_get(map, name, strlen(name));
}

static inline void **name_slot(struct map *map, const char *name)
{
    return map_slot(map, name, strlen(name));
}
