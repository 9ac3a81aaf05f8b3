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
    /* A value's magnitude is its number of bits: 0 for 0, and N from 2^(N-1) to 2^N - 1. */
    MAGNITUDE_COUNT = 65,
};

/* A zeroed distribution is empty. */
struct distribution {
    uint64_t count;
    uint64_t min;
    uint64_t max;
    double sum;
    VEC(uint64_t) samples;
    uint64_t **buckets; /* an array for each magnitude in use; NULL while `samples` is used */
};

void distribution_add(struct distribution *distribution, uint64_t value);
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
