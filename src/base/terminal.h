/* What may be shown on a terminal and nowhere else. */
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

/* As buf_put_printable(). */
void buf_put_coloured(struct buf *buf, bool in_colour, enum colour colour, const char *text);
