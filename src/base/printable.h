/* Text from an input, made safe to show. */
#pragma once

#include "base/buf.h"

/* Appends text for a terminal: control characters and bytes that are not UTF-8 become \xNN. */
void buf_put_printable(struct buf *buf, const char *text);
/* The length of the printable UTF-8 character that starts the string, or 0. */
size_t printable_length(const char *string);
