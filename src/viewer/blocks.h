/*
 * Data in the page: each block is deflated and in base64, so no byte of a trace meets the HTML
 * parser. page/blocks.js reads them.
 */
#pragma once

#include <stdint.h>

#include "base/buf.h"

enum {
    MAX_COLUMNS = 6,
};

/* A table of numbers, kept by column because that deflates best. A zeroed one is empty. */
struct columns {
    struct buf bytes[MAX_COLUMNS];
    uint64_t row_count;
    uint64_t last_first;
};

/* The first value of a row, usually a time, takes least room if it is near that of the last row. */
#define COLUMNS_ADD(columns, ...)                                                                  \
    columns_add(columns, (const uint64_t[]){__VA_ARGS__},                                          \
                COUNT_OF(((const uint64_t[]){__VA_ARGS__})))
void columns_add(struct columns *columns, const uint64_t *values, size_t count);
void columns_free(struct columns *columns);

void block_put(struct buf *page, const char *name, const char *bytes, size_t size);
void block_put_columns(struct buf *page, const char *name, const struct columns *columns);

void buf_put_base64(struct buf *out, const void *bytes, size_t size);
