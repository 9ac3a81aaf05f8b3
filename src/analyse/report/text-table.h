/* Columns for a terminal: the first is aligned left and the others right. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/vec.h"

/* Cells fill it row by row. */
struct table {
    size_t column_count;
    bool ends_with_text; /* the last column is aligned left too */
    string_list cells;
    struct arena arena;
};

#define HEADINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `headings` ends with NULL. */
void table_start(struct table *table, const char *const *headings);
/* Any text is safe. */
PRINTF_LIKE(2) void table_add(struct table *table, const char *format, ...);
void table_add_duration(struct table *table, double nanoseconds);
/* `share` is from 0 to 1. */
void table_add_bar(struct table *table, double share);
/* Leaves the row's remaining cells empty. */
void table_end_row(struct table *table);
/* Prints an empty line and the table, unless it has only headings, and frees it. */
void table_finish(struct table *table, FILE *stream);
