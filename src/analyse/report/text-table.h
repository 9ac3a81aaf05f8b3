/* Lays out a table for a terminal. The first column is aligned left, and the others right. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/vec.h"

/* The most rows that the report's tables give to each kind of thing. */
struct text_limits {
    size_t threads;
    size_t processes;
    size_t calls;
    size_t labels;
    bool lists_all_slowest; /* also the slowest spans of pairs that have no label */
};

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
