/* Columns for a terminal: the first is aligned left and the others right. */
#pragma once

#include <stdio.h>

#include "base/vec.h"

/* Cells fill it row by row. */
struct table {
    size_t column_count;
    string_list cells;
    struct arena arena;
};

/* `headings` ends with NULL. */
void table_start(struct table *table, const char *const *headings);
/* Any text is safe. */
PRINTF_LIKE(2) void table_add(struct table *table, const char *format, ...);
/* Leaves the row's remaining cells empty. */
void table_end_row(struct table *table);
/* Prints an empty line and the table, unless it has only headings, and frees it. */
void table_finish(struct table *table, FILE *stream);
