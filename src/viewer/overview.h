/* How many events each stretch of the whole trace has, whatever part of it the page holds. */
#pragma once

#include "base/json.h"
#include "trace/reader.h"

enum {
    OVERVIEW_BINS = 1024,
};

enum event_kind {
    KIND_PROBE,
    KIND_KERNEL,
    KIND_LOSS,
    KIND_COUNT,
};

struct overview {
    uint64_t counts[KIND_COUNT][OVERVIEW_BINS];
    unsigned bin_bits; /* a bin is two to this power of nanoseconds */
    uint64_t end;
};

enum event_kind event_kind_of(const struct trace_class *class);
extern const char *const event_kind_names[KIND_COUNT];

/* Fills a zeroed overview. Of a damaged trace, it counts what can be read. */
bool overview_read(struct overview *overview, const char *path, struct error *error);
void overview_put(const struct overview *overview, struct json *json);
