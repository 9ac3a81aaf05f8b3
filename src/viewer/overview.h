/*
 * Counts events over time, for the strip at the top of the page. It covers the whole trace, even if
 * the page holds only a part.
 */
#pragma once

#include "base/json.h"
#include "trace/category.h"
#include "trace/reader.h"

enum {
    OVERVIEW_BINS = 1024,
};

struct overview {
    uint64_t counts[CATEGORY_COUNT][OVERVIEW_BINS];
    unsigned bin_bits; /* a bin is 2^bin_bits nanoseconds wide */
    uint64_t end;
};

/* Fills a zeroed overview. If the trace is damaged, it counts what can be read. */
bool overview_read(struct overview *overview, const char *path, struct error *error);
void overview_put(const struct overview *overview, struct json *json);
