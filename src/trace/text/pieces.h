/* Appends text that was made in advance, in a fraction of the time of buf_append(). */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "trace/text/numbers.h"

enum {
    CHUNK_SIZE = 32,
};

/* Text that can be read in whole chunks, past its end. */
struct piece {
    const char *text;
    size_t length;
};

/* Returns the end of the text, where there is room for a number; commit() follows. */
static inline char *put_piece(struct buf *out, const char *text, size_t length)
{
    size_t size = length + CHUNK_SIZE + MAX_NUMBER_LENGTH;
    char *at =
        size < out->capacity - out->length ? out->data + out->length : buf_reserve(out, size);

    for (size_t done = 0; done < length; done += CHUNK_SIZE)
        memcpy(at + done, text + done, CHUNK_SIZE);
    return at + length;
}

static inline void commit(struct buf *out, char *end)
{
    *end = '\0';
    out->length = end - out->data;
}

/* For a literal that is shorter than a chunk. */
#define PUT_LITERAL(out, ...)                                                                      \
    put_piece(out, (const char[CHUNK_SIZE]){__VA_ARGS__}, sizeof(__VA_ARGS__) - 1)

/* Empties the text into a piece. */
static inline struct piece take_piece(struct arena *arena, struct buf *text)
{
    char *copy = arena_alloc(arena, text->length + CHUNK_SIZE);
    struct piece piece = {memcpy(copy, buf_text(text), text->length), text->length};

    buf_truncate(text, 0);
    return piece;
}

/* Writes and empties the buffer. Returns false if the stream fails. */
static inline bool drain(struct buf *out, FILE *stream)
{
    size_t length = out->length;
    bool is_written = fwrite(buf_text(out), 1, length, stream) == length;

    buf_truncate(out, 0);
    return is_written;
}
