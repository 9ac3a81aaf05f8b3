/* The formats of `sdtkit list`. Each but the names is written a file at a time. */
#pragma once

#include "scan/scan.h"

enum listing_format {
    LISTING_TABLE,
    LISTING_STAP,
    LISTING_JSON,
    LISTING_NAMES,
};

struct listing {
    enum listing_format format;
    FILE *stream;
    size_t site_count;

    struct buf pending;
    struct map seen_names;
    string_list names;
    struct arena arena;
};

void listing_add(struct listing *listing, const struct scanned_file *file);
/* Writes what remains, and frees the listing's memory. */
void listing_finish(struct listing *listing);

/* The value of "place" in JSON. */
const char *site_place_name(enum site_place place);
/* The value of "class" in JSON: what a tracer must know of a type, however it is spelt. */
const char *argument_class(const struct argument *argument);
