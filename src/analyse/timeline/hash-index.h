/*
 * Finds items by a 64-bit hash, and unlike a map can remove them. An item holds its own link, so
 * adding one allocates nothing. Items with the same hash are found latest first.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct hash_link {
    uint64_t hash;
    struct hash_link *next;
    struct hash_link **from; /* the pointer to this link */
};

/* A zeroed index is empty. */
struct hash_index {
    struct hash_link **buckets;
    size_t capacity;
    size_t count;
};

/* For a given `hash`, no two values give the same result. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    uint64_t product = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);

    return product ^ (product >> 32);
}

static inline uint64_t hash_text(const char *text, size_t length)
{
    uint64_t hash = hash_mix(0, length), word = 0;

    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)text[i];
        return hash_mix(hash, word);
    }
    for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        hash = hash_mix(hash, word);
    }
    /* The last word may overlap the one before, which saves a loop over single bytes. */
    memcpy(&word, text + length - sizeof word, sizeof word);
    return hash_mix(hash, word);
}

/* Returns the first link with this hash, from `link` on; or NULL. */
static inline struct hash_link *hash_link_seek(struct hash_link *link, uint64_t hash)
{
    while (link && link->hash != hash)
        link = link->next;
    return link;
}

static inline struct hash_link *hash_index_find(const struct hash_index *index, uint64_t hash)
{
    return index->count ? hash_link_seek(index->buckets[hash & (index->capacity - 1)], hash) : NULL;
}

void hash_index_add(struct hash_index *index, struct hash_link *link, uint64_t hash);

static inline void hash_index_remove(struct hash_index *index, struct hash_link *link)
{
    *link->from = link->next;
    if (link->next)
        link->next->from = link->from;
    index->count--;
}

/* Frees none of the items. */
void hash_index_free(struct hash_index *index);
