/* Text from an input, made safe to show. */
#pragma once

#include "base/buf.h"

/* Appends text for a terminal: control characters and bytes that are not UTF-8 become \xNN. */
void buf_put_printable(struct buf *buf, const char *text);
/* The length of the printable UTF-8 character that starts the string, or 0. */
size_t printable_length(const char *string);
/* The length of the multibyte UTF-8 sequence that starts the string and fits in `room`, or 0. */
size_t utf8_sequence_length(const char *string, size_t room);
