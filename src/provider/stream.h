/*
 * The preprocessed tokens of a file, with one token of look-ahead. After the first failure every
 * token is TOKEN_END, so the parser's loops end without checking for errors.
 */
#pragma once

#include "provider/preprocessor.h"

struct stream {
    struct preprocessor preprocessor;
    struct token previous;
    struct token current;
    struct token next;
    unsigned depth; /* of the brackets of all kinds that are open before `current` */
    bool failed;
    struct error *error;
};

void stream_start(struct stream *stream, const char *name, const char *text,
                  const struct load_options *options, struct arena *arena, struct error *error);
void stream_advance(struct stream *stream);
void stream_free(struct stream *stream);

/* These record the first failure, and return false. */
PRINTF_LIKE(3) bool stream_fail(struct stream *stream, struct position at, const char *format, ...);
/* "expected WHAT, found ..." at the current token. */
PRINTF_LIKE(2) bool stream_expected(struct stream *stream, const char *format, ...);

static inline bool stream_at(const struct stream *stream, const char *text)
{
    return token_is(&stream->current, text);
}

static inline bool stream_accept(struct stream *stream, const char *text)
{
    bool found = stream_at(stream, text);

    if (found)
        stream_advance(stream);
    return found;
}
