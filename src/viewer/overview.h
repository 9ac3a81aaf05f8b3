/* How many events each stretch of the whole trace has, whatever part of it the page holds. */
#pragma once

#include "base/json.h"
#include "trace/category.h"
#include "trace/reader.h"

enum {
    OVERVIEW_BINS = 1024,
};

struct overview {
    uint64_t counts[CATEGORY_COUNT][OVERVIEW_BINS];
    unsigned bin_bits; /* a bin is two to this power of nanoseconds */
    uint64_t end;
};

/* Fills a zeroed overview. Of a damaged trace, it counts what can be read. */
bool overview_read(struct overview *overview, const char *path, struct error *error);
void overview_put(const struct overview *overview, struct json *json);
