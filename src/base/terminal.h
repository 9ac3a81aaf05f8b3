/* Colour and other escape sequences, and whether a stream can show them. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/buf.h"

enum colour {
    BOLD,
    RED,
    GREEN,
    MAGENTA,
    CYAN,
};

/* Whether the stream is a terminal that takes escape sequences. */
bool terminal_is_smart(FILE *stream);
/* The same, unless NO_COLOR is set. */
bool terminal_has_colour(FILE *stream);

/* Appends the text as buf_put_printable() does, and colours it if `in_colour` is set. */
void buf_put_coloured(struct buf *buf, bool in_colour, enum colour colour, const char *text);
