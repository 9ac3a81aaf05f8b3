/* A growing string of bytes, always followed by a NUL. A zeroed buf is empty. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/memory.h"

struct buf {
    char *data;
    size_t length;
    size_t capacity;
};

/* Declares a local buf that is freed when it leaves scope. */
#define AUTO_BUF __attribute__((cleanup(buf_free))) struct buf

/* Returns room for `size` more bytes; buf_commit() then says how many were written. */
NEVER_NULL char *buf_reserve(struct buf *buf, size_t size);
void buf_commit(struct buf *buf, size_t size);

void buf_append(struct buf *buf, const void *bytes, size_t size);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char byte);
PRINTF_LIKE(2) void buf_printf(struct buf *buf, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buf_vprintf(struct buf *buf, const char *format,
                                                       va_list arguments);
void buf_truncate(struct buf *buf, size_t length);
/* Drops these characters from the end, but never makes the buf shorter than `floor` bytes. */
void buf_trim_end(struct buf *buf, size_t floor, const char *characters);

/* Returns "" for an empty buf, whose `data` may be NULL. */
NEVER_NULL const char *buf_text(const struct buf *buf);
/* Hands the text to the caller, who frees it, and leaves the buf empty. */
NEVER_NULL char *buf_take(struct buf *buf);
void buf_free(struct buf *buf);
