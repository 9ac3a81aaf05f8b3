#include "analyse/timeline/distribution.h"

#include <stdbool.h>

#include "base/order.h"

enum {
    BUCKET_BITS = 7,
    BUCKET_COUNT = 1 << BUCKET_BITS,
};

/* Returns log2 of the width of this magnitude's buckets. */
static unsigned bucket_shift(unsigned magnitude)
{
    return magnitude > BUCKET_BITS + 1 ? magnitude - BUCKET_BITS - 1 : 0;
}

static uint64_t *buckets_of(struct distribution *distribution, unsigned magnitude)
{
    uint64_t **buckets = &distribution->buckets[magnitude];

    if (!*buckets)
        *buckets = xcalloc(BUCKET_COUNT, sizeof **buckets);
    return *buckets;
}

static inline void count_in_bucket(struct distribution *distribution, uint64_t value)
{
    unsigned magnitude = magnitude_of(value);
    size_t bucket = (value - magnitude_start(magnitude)) >> bucket_shift(magnitude);

    buckets_of(distribution, magnitude)[bucket]++;
}

void distribution_fill_buckets(struct distribution *distribution)
{
    bool is_first = !distribution->buckets;

    if (is_first)
        distribution->buckets = xcalloc(MAGNITUDE_COUNT, sizeof *distribution->buckets);
    VEC_EACH (sample, &distribution->samples)
        count_in_bucket(distribution, *sample);
    distribution->samples.count = 0;
    if (is_first)
        VEC_FREE(&distribution->samples);
}

void distribution_merge(struct distribution *distribution, const struct distribution *other)
{
    if (!other->buckets) {
        VEC_EACH (sample, &other->samples)
            distribution_add(distribution, *sample);
        return;
    }
    distribution_fill_buckets(distribution);
    VEC_EACH (sample, &other->samples)
        count_in_bucket(distribution, *sample);
    distribution_widen(distribution, other->count, other->min, other->max, other->sum);
    for (unsigned magnitude = 0; magnitude < MAGNITUDE_COUNT; magnitude++)
        for (size_t i = 0; other->buckets[magnitude] && i < BUCKET_COUNT; i++)
            buckets_of(distribution, magnitude)[i] += other->buckets[magnitude][i];
}

static int compare_samples(const void *left, const void *right)
{
    return compare_numbers(*(const uint64_t *)left, *(const uint64_t *)right);
}

void distribution_finish(struct distribution *distribution)
{
    if (distribution->count > EXACT_SAMPLES)
        distribution_fill_buckets(distribution);
    else
        VEC_SORT(&distribution->samples, compare_samples);
}

/* The middle of the bucket that holds the value of this rank, counted from 1. */
static uint64_t estimate(const struct distribution *distribution, uint64_t rank)
{
    for (unsigned magnitude = 0; magnitude < MAGNITUDE_COUNT; magnitude++) {
        const uint64_t *buckets = distribution->buckets[magnitude];
        uint64_t width = UINT64_C(1) << bucket_shift(magnitude);

        for (size_t i = 0; buckets && i < BUCKET_COUNT; i++) {
            if (rank <= buckets[i])
                return magnitude_start(magnitude) + i * width + width / 2;
            rank -= buckets[i];
        }
    }
    return distribution->max;
}

uint64_t distribution_percentile(const struct distribution *distribution, unsigned thousandths)
{
    uint64_t rank = (distribution->count * thousandths + 999) / 1000;

    if (!distribution->buckets)
        return distribution->samples.items[rank - 1];

    uint64_t value = estimate(distribution, rank);
    if (value < distribution->min)
        return distribution->min;
    return value > distribution->max ? distribution->max : value;
}

double distribution_mean(const struct distribution *distribution)
{
    return distribution->sum / (double)distribution->count;
}

uint64_t distribution_count_magnitude(const struct distribution *distribution, unsigned magnitude)
{
    const uint64_t *buckets = distribution->buckets ? distribution->buckets[magnitude] : NULL;
    uint64_t count = 0;

    VEC_EACH (sample, &distribution->samples)
        count += magnitude_of(*sample) == magnitude;
    for (size_t i = 0; buckets && i < BUCKET_COUNT; i++)
        count += buckets[i];
    return count;
}

void distribution_free(struct distribution *distribution)
{
    for (unsigned magnitude = 0; distribution->buckets && magnitude < MAGNITUDE_COUNT; magnitude++)
        free(distribution->buckets[magnitude]);
    free(distribution->buckets);
    VEC_FREE(&distribution->samples);
}
