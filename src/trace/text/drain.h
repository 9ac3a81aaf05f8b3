/* Writes long output in parts, so that the buffer in which it is built stays small. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/buf.h"

/* Writes the buffer to the stream and empties the buffer. Returns false if the write fails. */
static inline bool buf_drain(struct buf *out, FILE *stream)
{
    bool is_written = fwrite(buf_text(out), 1, out->length, stream) == out->length;

    buf_truncate(out, 0);
    return is_written;
}

/* As buf_drain(), but does nothing until the buffer holds enough for a large write. */
static inline bool buf_drain_if_full(struct buf *out, FILE *stream)
{
    const size_t full_size = 65536;

    return out->length < full_size || buf_drain(out, stream);
}
