#include "viewer/blocks.h"

#include <stdlib.h>
#include <zlib.h>

enum {
    MAX_VARINT_SIZE = 10,
};

/* Appends seven bits in each byte, lowest first. The top bit says that another byte follows. */
static void put_varint(struct buf *out, uint64_t value)
{
    uint8_t *start = (uint8_t *)buf_reserve(out, MAX_VARINT_SIZE), *at = start;

    for (; value > 127; value >>= 7)
        *at++ = value | 128;
    *at++ = value;
    buf_commit(out, at - start);
}

void columns_add(struct columns *columns, const uint64_t *values, size_t count)
{
    uint64_t first = values[0], last = columns->last_first;

    /* The difference is doubled, and its lowest bit is its sign. */
    put_varint(&columns->bytes[0], first >= last ? 2 * (first - last) : 2 * (last - first) + 1);
    for (size_t i = 1; i < count; i++)
        put_varint(&columns->bytes[i], values[i]);
    columns->last_first = first;
    columns->row_count++;
}

void columns_free(struct columns *columns)
{
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        buf_free(&columns->bytes[i]);
}

void buf_put_base64(struct buf *out, const void *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *in = bytes;
    size_t length = (size + 2) / 3 * 4;
    char *at = buf_reserve(out, length);

    for (size_t i = 0; i < size; i += 3) {
        size_t left = size - i;
        uint32_t group = in[i] << 16 | (left > 1 ? in[i + 1] << 8 : 0) | (left > 2 ? in[i + 2] : 0);

        for (size_t digit = 0; digit < 4; digit++)
            *at++ = (char)(digit > left ? '=' : digits[group >> (18 - 6 * digit) & 63]);
    }
    buf_commit(out, length);
}

void block_put(struct buf *page, const char *name, const char *bytes, size_t size)
{
    uLongf packed_size = compressBound(size);
    AUTO_FREE Bytef *packed = xreallocarray(NULL, packed_size, 1);

    if (compress2(packed, &packed_size, (const Bytef *)bytes, size, Z_BEST_SPEED) != Z_OK)
        exit_without_memory();
    buf_printf(page, "<script type=\"application/octet-stream\" id=\"data-%s\">", name);
    buf_put_base64(page, packed, packed_size);
    buf_puts(page, "</script>\n");
}

void block_put_columns(struct buf *page, const char *name, const struct columns *columns)
{
    AUTO_BUF joined = {0};

    put_varint(&joined, columns->row_count);
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        buf_append(&joined, buf_text(&columns->bytes[i]), columns->bytes[i].length);
    block_put(page, name, joined.data, joined.length);
}
