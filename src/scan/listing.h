/* The formats of `sdtkit list`. All but LISTING_NAMES are written as each file arrives. */
#pragma once

#include <stdio.h>

#include "scan/scanner.h"

enum listing_format {
    LISTING_TABLE,
    LISTING_STAP,
    LISTING_JSON,
    LISTING_NAMES,
};

/* Set the first four members, and zero the rest. */
struct listing {
    enum listing_format format;
    FILE *stream;
    bool shows_types;
    bool shows_lines;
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
/* The reverse. NULL or an unknown class gives ARGUMENT_UNKNOWN. */
enum argument_kind argument_kind_of_class(const char *class);
