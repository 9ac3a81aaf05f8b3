/*
 * Collects durations in bounded memory, for percentiles and histograms. Up to EXACT_SAMPLES values
 * are kept exactly. Beyond that, all are counted in buckets, 128 to each power of two, and a
 * percentile is right to within 0.4%.
 */
#pragma once

#include <stdint.h>

#include "base/vec.h"

enum {
    EXACT_SAMPLES = 1000,
    SAMPLE_BATCH = 128,
    /* A value's magnitude is its number of bits: 0 for 0, and N from 2^(N-1) to 2^N - 1. */
    MAGNITUDE_COUNT = 65,
};

/* A zeroed distribution is empty. */
struct distribution {
    uint64_t count;
    uint64_t min;
    uint64_t max;
    double sum;
    VEC(uint64_t) samples; /* all values, or those that are not in the buckets yet */
    uint64_t **buckets;    /* an array for each magnitude in use; NULL while all are samples */
};

/* These two serve distribution_add(), which is inline because it runs twice for each span. */
void distribution_fill_buckets(struct distribution *distribution);

static inline void distribution_widen(struct distribution *distribution, uint64_t count,
                                      uint64_t min, uint64_t max, double sum)
{
    if (distribution->count == 0 || min < distribution->min)
        distribution->min = min;
    if (max > distribution->max)
        distribution->max = max;
    distribution->count += count;
    distribution->sum += sum;
}

/* Values go into their buckets in batches, so that the cache misses overlap. */
static inline void distribution_add(struct distribution *distribution, uint64_t value)
{
    distribution_widen(distribution, 1, value, value, (double)value);
    VEC_PUSH(&distribution->samples, value);
    if (distribution->samples.count >= SAMPLE_BATCH && distribution->count > EXACT_SAMPLES)
        distribution_fill_buckets(distribution);
}

void distribution_merge(struct distribution *distribution, const struct distribution *other);
/* Call this after the last value is added, and before asking for a percentile. */
void distribution_finish(struct distribution *distribution);

/*
 * Returns the least value that this many thousandths of the values do not exceed: 990 gives the
 * 99th percentile. The distribution must not be empty.
 */
uint64_t distribution_percentile(const struct distribution *distribution, unsigned thousandths);
double distribution_mean(const struct distribution *distribution);
/* Returns how many values have this magnitude, which is one bar of a histogram. */
uint64_t distribution_count_magnitude(const struct distribution *distribution, unsigned magnitude);

static inline unsigned magnitude_of(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

static inline uint64_t magnitude_start(unsigned magnitude)
{
    return magnitude ? UINT64_C(1) << (magnitude - 1) : 0;
}

void distribution_free(struct distribution *distribution);
