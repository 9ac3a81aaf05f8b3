/*
 * Builds the page of `sdtkit view`: one HTML file with a trace's data and the code that shows it.
 */
#pragma once

#include "analyse/timeline/pairs.h"

struct page_options {
    const struct span_options *spans;
    uint64_t max_events;
    string_list arguments; /* to repeat in the commands that it offers for other windows */
};

struct page {
    struct buf html;
    uint64_t event_count; /* how many events the page holds */
    bool is_cut;          /* the page filled up before the selection ended */
    uint64_t cut;         /* if so, the time of the first event that was left out */
};

/* Fills a zeroed page, whose html must be freed even on failure. */
bool page_make(struct page *page, struct selection *selection, const struct page_options *options,
               struct error *error);
