/* A hash table from strings to pointers. It owns neither. A zeroed map is empty. */
#pragma once

#include <stddef.h>

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity;
};

/* Returns NULL for a key that is absent. Keys need no NUL. */
void *map_get(const struct map *map, const char *key, size_t length);

/*
 * Returns where the key's value is stored, and adds the key with the value NULL if it is new. The
 * key is not copied. The next call may move the value.
 */
void **map_slot(struct map *map, const char *key, size_t length);

void map_free(struct map *map);
