/*
 * Durations, in bounded memory. Up to EXACT_SAMPLES are kept as they are. More are counted in
 * buckets, 128 to each power of two, so a percentile is then within 0.4%.
 */
#pragma once

#include <stdint.h>

#include "base/vec.h"

enum {
    EXACT_SAMPLES = 1000,
    /* Magnitude 0 holds the value 0, and magnitude N the values from 2^(N-1) up to 2^N. */
    MAGNITUDE_COUNT = 65,
};

/* A zeroed distribution is empty. */
struct distribution {
    uint64_t count;
    uint64_t min;
    uint64_t max;
    double sum;
    VEC(uint64_t) samples;
    uint64_t **buckets; /* by magnitude, each made when needed; NULL while there are samples */
};

void distribution_add(struct distribution *distribution, uint64_t value);
void distribution_merge(struct distribution *distribution, const struct distribution *other);
/* Call this after the last change, and before what follows. */
void distribution_finish(struct distribution *distribution);

/* The least value that this many thousandths of the values do not exceed. It needs a value. */
uint64_t distribution_percentile(const struct distribution *distribution, unsigned thousandths);
double distribution_mean(const struct distribution *distribution);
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
