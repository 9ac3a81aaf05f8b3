#include "provider/stream.h"

static bool stop(struct stream *stream)
{
    stream->failed = true;
    stream->current = stream->next = (struct token){.text = "", .kind = TOKEN_END};
    return false;
}

void stream_start(struct stream *stream, const char *name, const char *text,
                  const struct load_options *options, struct arena *arena, struct error *error)
{
    *stream = (struct stream){.error = error};
    if (preprocessor_start(&stream->preprocessor, name, text, options, arena, error) &&
        preprocessor_next(&stream->preprocessor, &stream->next, error))
        stream_advance(stream);
    else
        stop(stream);
}

void stream_advance(struct stream *stream)
{
    if (stream->current.kind == TOKEN_PUNCTUATION) {
        char c = *stream->current.text;

        if (c == '(' || c == '[' || c == '{')
            stream->depth++;
        else if ((c == ')' || c == ']' || c == '}') && stream->depth-- == 0)
            stream_fail(stream, stream->current.at, "this '%c' closes nothing", c);
    }
    if (stream->failed)
        return;
    if (stream->current.kind != TOKEN_END)
        stream->previous = stream->current;
    stream->current = stream->next;
    if (stream->current.kind == TOKEN_STRAY)
        stream_fail(stream, stream->current.at,
                    "stray byte 0x%02x: outside comments, only printable ASCII is allowed",
                    (unsigned char)*stream->current.text);
    else if (stream->current.kind != TOKEN_END &&
             !preprocessor_next(&stream->preprocessor, &stream->next, stream->error))
        stop(stream);
}

void stream_free(struct stream *stream)
{
    preprocessor_free(&stream->preprocessor);
}

bool stream_fail(struct stream *stream, struct position at, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    AUTO_FREE char *message = xvasprintf(format, arguments);
    va_end(arguments);
    if (!stream->failed)
        error_at_position(stream->error, at, "%s", message);
    return stop(stream);
}

bool stream_expected(struct stream *stream, const char *format, ...)
{
    const struct token *found = &stream->current;
    struct position end = stream->previous.at;
    va_list arguments;

    va_start(arguments, format);
    AUTO_FREE char *wanted = xvasprintf(format, arguments);
    va_end(arguments);
    if (found->kind != TOKEN_END)
        return stream_fail(stream, found->at, "expected %s, found '%.*s'", wanted,
                           found->length < 40 ? (int)found->length : 40, found->text);
    end.column += stream->previous.length;
    return stream_fail(stream, end, "expected %s, but the file ends", wanted);
}
