/* How much the text of a report shows. By default it fits two screens. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    /* The most rows of a table that has no option of its own, without --full. */
    BRIEF_ROWS = 10,
};

struct text_limit {
    size_t rows;
    bool is_asked; /* by its own option or by --full, so all tables of its kind are shown */
};

struct text_options {
    bool is_full;
    struct text_limit threads;
    struct text_limit processes;
    struct text_limit calls;
    struct text_limit labels;
    struct text_limit slowest;
};
