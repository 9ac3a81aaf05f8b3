#include "base/map.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct map_entry {
    const char *key;
    size_t length;
    uint64_t hash;
    void *value;
};

/* FNV-1a, folded because only the low bits pick an entry. */
static uint64_t hash_key(const char *key, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)key[i]) * 0x100000001b3;
    return hash ^ (hash >> 32);
}

static struct map_entry *find_entry(const struct map *map, const char *key, size_t length,
                                    uint64_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];

        if (!entry->key ||
            (entry->hash == hash && entry->length == length && !memcmp(entry->key, key, length)))
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = xcalloc(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        const struct map_entry *entry = &old.entries[i];

        if (entry->key)
            *find_entry(map, entry->key, entry->length, entry->hash) = *entry;
    }
    free(old.entries);
}

void *map_get(const struct map *map, const char *key, size_t length)
{
    return map->count ? find_entry(map, key, length, hash_key(key, length))->value : NULL;
}

void **map_slot(struct map *map, const char *key, size_t length)
{
    uint64_t hash = hash_key(key, length);

    if (2 * map->count >= map->capacity)
        grow(map);

    struct map_entry *entry = find_entry(map, key, length, hash);
    if (!entry->key) {
        *entry = (struct map_entry){.key = key, .length = length, .hash = hash};
        map->count++;
    }
    return &entry->value;
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
