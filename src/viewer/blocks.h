/*
 * Embeds named blocks of data in the page. Each is compressed and encoded in base64, so nothing
 * from a trace can be taken for HTML. page/blocks.js reads the blocks.
 */
#pragma once

#include <stdint.h>

#include "base/buf.h"

enum {
    MAX_COLUMNS = 8,
};

/* A table of numbers, stored by column because that compresses best. A zeroed one is empty. */
struct columns {
    struct buf bytes[MAX_COLUMNS];
    uint64_t row_count;
    uint64_t last_first; /* the first value of the latest row */
};

/*
 * Adds a row. Its first value, usually a time, is stored as the difference from the previous row's,
 * so it is smallest when the rows are nearly in order.
 */
#define COLUMNS_ADD(columns, ...)                                                                  \
    columns_add(columns, (const uint64_t[]){__VA_ARGS__},                                          \
                COUNT_OF(((const uint64_t[]){__VA_ARGS__})))
void columns_add(struct columns *columns, const uint64_t *values, size_t count);
void columns_free(struct columns *columns);

void block_put(struct buf *page, const char *name, const char *bytes, size_t size);
void block_put_columns(struct buf *page, const char *name, const struct columns *columns);

void buf_put_base64(struct buf *out, const void *bytes, size_t size);
