/*
 * Sums one pair's spans by their labels, in bounded memory.
 *
 * When there are too many labels, those with the least time move into one group of others. A small
 * table remembers, by hash, how much time each label may have there. A label gets a group again
 * once that could make it one of the largest, so a label with much time is never lost among the
 * others. This is the Filtered Space-Saving algorithm of Homem and Carvalho.
 */
#pragma once

#include "analyse/timeline/distribution.h"
#include "analyse/timeline/hash-index.h"
#include "analyse/timeline/timeline-observer.h"

enum {
    MAX_GROUPS = 2048,
    UNCOUNTED_SLOTS = 1 << 16,
};

struct span_times {
    uint64_t
        total; /* the time inside any of the spans; where they nest or overlap, it counts once */
    uint64_t self; /* the part of the total in which no later span was open */
};

struct span_group {
    struct hash_link link;
    char *label; /* not escaped; NULL for the others */
    struct distribution durations;
    struct span_times times;
    uint64_t longest_start; /* when the longest span began; not kept for the others */
    /* At most so much of the label's time is among the others. If 0, the figures are complete. */
    uint64_t uncounted;
};

/* A zeroed value is empty. */
struct span_groups {
    VEC(struct span_group *) named; /* span_groups_finish() sorts them, largest total first */
    struct span_group others;

    struct hash_index index;
    uint64_t *uncounted; /* by hash; NULL until there are too many labels */
    uint64_t threshold;  /* the time that a label needs to get a group */
};

/* Starts to load what span_groups_add() will need for a rare label, which is seldom in the cache.
 */
static inline void span_groups_prefetch(const struct span_groups *groups, uint64_t label)
{
    if (groups->uncounted)
        __builtin_prefetch(&groups->uncounted[hash_mix(0, label) % UNCOUNTED_SLOTS]);
}

/* `label` is the role_value() of the span's label. */
void span_groups_add(struct span_groups *groups, uint64_t label, const struct timeline_span *span,
                     struct span_times times);
/* For a span whose probe lacks the label. */
void span_groups_add_other(struct span_groups *groups, const struct timeline_span *span,
                           struct span_times times);
void span_groups_finish(struct span_groups *groups);
void span_groups_free(struct span_groups *groups);
