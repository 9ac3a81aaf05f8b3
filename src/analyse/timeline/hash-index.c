#include "analyse/timeline/hash-index.h"

#include <stdlib.h>

#include "base/memory.h"

static void insert(struct hash_link **from, struct hash_link *link)
{
    link->next = *from;
    link->from = from;
    if (link->next)
        link->next->from = &link->next;
    *from = link;
}

/* Each bucket splits in two, and its items keep their order. */
static void grow(struct hash_index *index)
{
    struct hash_index old = *index;

    index->capacity = old.capacity ? 2 * old.capacity : 64;
    index->buckets = xcalloc(index->capacity, sizeof *index->buckets);
    for (size_t i = 0; i < old.capacity; i++) {
        struct hash_link **tails[] = {&index->buckets[i], &index->buckets[i + old.capacity]};

        for (struct hash_link *link = old.buckets[i], *next; link; link = next) {
            size_t half = (link->hash & old.capacity) != 0;

            next = link->next;
            insert(tails[half], link);
            tails[half] = &link->next;
        }
    }
    free(old.buckets);
}

void hash_index_add(struct hash_index *index, struct hash_link *link, uint64_t hash)
{
    /* With few items to a bucket, a search seldom has to load one that it does not want. */
    if (4 * index->count >= index->capacity)
        grow(index);
    link->hash = hash;
    insert(&index->buckets[hash & (index->capacity - 1)], link);
    index->count++;
}

void hash_index_free(struct hash_index *index)
{
    free(index->buckets);
    *index = (struct hash_index){0};
}
