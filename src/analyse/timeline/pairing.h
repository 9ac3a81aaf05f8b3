/*
 * Decides how each pair's ends are matched to its beginnings where no tag or option says. It runs
 * the key surveys during a pass over the trace, and then names the keys that the next pass should
 * use, or the pairs whose figures cannot be trusted.
 */
#pragma once

#include "analyse/timeline/matcher.h"

struct pairing {
    struct probe_table *table;
    struct key_survey **surveys; /* by the pair's index; NULL if no argument can be its key */
    bool *is_concluded;          /* by the pair's index: its survey takes no more events */
    size_t open_count;           /* of surveys that may yet find a key */
    /* A pair that has shown plenty of evidence for a key, so that reading on is a waste; or NULL.
     */
    const struct pair *settled;
};

void pairing_start(struct pairing *pairing, struct probe_table *table);
void pairing_free(struct pairing *pairing);

static inline bool pairing_is_surveying(const struct pairing *pairing, const struct pair *pair)
{
    return pairing->surveys[pair->index] && !pairing->is_concluded[pair->index];
}

/*
 * Call this for each event of a pair that is being surveyed. Returns true at the end of a round,
 * when `open_count` or `settled` may have changed.
 */
bool pairing_take(struct pairing *pairing, const struct span_hit *hit);
/* The pair's survey takes no more events, and its verdict stands. */
void pairing_conclude(struct pairing *pairing, const struct pair *pair);
/*
 * Ends that come after a flight recorder's gap would look like evidence against a key. So a survey
 * that has a verdict stops there, and any other starts again.
 */
void pairing_take_gap(struct pairing *pairing);
/* Adds the key of `only`, or of all pairs if that is NULL. The names are copied to the arena. */
void pairing_list_keys(const struct pairing *pairing, const struct pair *only,
                       argument_requests *keys, struct arena *arena);

/* The counts of one pair, over all threads. */
struct match_counts {
    uint64_t matched;
    uint64_t unbegun;
    /* These leave out one for each thread, which may have been in a span at the trace's edge. */
    uint64_t more_unbegun;
    uint64_t more_unended;
};

/* Adds the counts of one thread. */
void match_counts_add(struct match_counts *counts, uint64_t matched, uint64_t unbegun,
                      uint64_t unended);
/* Sets the pair's `doubt` if there is one. */
void pairing_judge(const struct pairing *pairing, struct pair *pair,
                   const struct match_counts *counts, bool has_losses);
