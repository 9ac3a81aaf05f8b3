#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *buf_reserve(struct buf *buf, size_t size)
{
    if (!buf->data || size >= buf->capacity - buf->length) {
        size_t needed = buf->length + size + 1;
        size_t doubled = 2 * buf->capacity + 64;

        buf->capacity = needed > doubled ? needed : doubled;
        buf->data = xreallocarray(buf->data, buf->capacity, 1);
        buf->data[buf->length] = '\0';
    }
    return buf->data + buf->length;
}

void buf_commit(struct buf *buf, size_t size)
{
    buf->length += size;
    buf->data[buf->length] = '\0';
}

void buf_append(struct buf *buf, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    memcpy(buf_reserve(buf, size), bytes, size);
    buf_commit(buf, size);
}

void buf_puts(struct buf *buf, const char *text)
{
    buf_append(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char byte)
{
    buf_append(buf, &byte, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
    char *end = buf_reserve(buf, 0);
    size_t room = buf->capacity - buf->length;
    va_list again;

    va_copy(again, arguments);
    int size = vsnprintf(end, room, format, arguments);
    if (size < 0)
        abort();
    if ((size_t)size >= room)
        vsnprintf(buf_reserve(buf, size), (size_t)size + 1, format, again);
    va_end(again);
    buf_commit(buf, size);
}

void buf_truncate(struct buf *buf, size_t length)
{
    if (length < buf->length) {
        buf->length = length;
        buf->data[length] = '\0';
    }
}

void buf_trim_end(struct buf *buf, size_t floor, const char *characters)
{
    while (buf->length > floor && strchr(characters, buf->data[buf->length - 1]))
        buf_truncate(buf, buf->length - 1);
}

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
    char *text = buf->data ? buf->data : xstrdup("");

    *buf = (struct buf){0};
    return text;
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
