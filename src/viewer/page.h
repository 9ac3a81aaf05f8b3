/* The page of `sdtkit view`: a trace, its report and the program that shows them, in one file. */
#pragma once

#include "analyse/timeline/pairs.h"

struct page_options {
    const pair_requests *pairs;
    uint64_t max_events;
    string_list arguments; /* with --from and --to, these ask for another window of the trace */
};

struct page {
    struct buf html;
    uint64_t event_count; /* of those that it holds */
    bool is_cut;
    uint64_t cut; /* then, the time of the first event that it lacks */
};

/* Fills a zeroed page, whose html must be freed even on failure. */
bool page_make(struct page *page, struct selection *selection, const struct page_options *options,
               struct error *error);
