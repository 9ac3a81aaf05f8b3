/* Lays out a table for a terminal. The first column is aligned left, and the others right. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/vec.h"

/* Cells are added from left to right, one row after another. */
struct table {
    size_t column_count;
    bool ends_with_text; /* the last column is aligned left too */
    string_list cells;
    struct arena arena;
};

#define HEADINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `headings` ends with NULL. */
void table_start(struct table *table, const char *const *headings);
/* Adds a cell. Control characters and invalid UTF-8 in it are escaped. */
PRINTF_LIKE(2) void table_add(struct table *table, const char *format, ...);
void table_add_duration(struct table *table, double nanoseconds);
/* Adds a cell with a bar of '#' characters. `share` is from 0 to 1. */
void table_add_bar(struct table *table, double share);
/* Leaves the row's remaining cells empty. */
void table_end_row(struct table *table);
/* Prints an empty line and the table, and frees it. A table without rows prints nothing. */
void table_finish(struct table *table, FILE *stream);
/* The same with only the first rows, and then a line that names the option which shows the rest. */
void table_finish_first(struct table *table, size_t rows, const char *option, FILE *stream);

/* Prints "(and 3 more; see --threads)", unless `shown` is all of `count`. */
void print_left_out(size_t shown, size_t count, const char *option, FILE *stream);
