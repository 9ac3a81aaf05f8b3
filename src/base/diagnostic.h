/* Formats messages as a compiler does. Control characters from an input are escaped. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/buf.h"

enum exit_status {
    EXIT_FINE = 0,
    EXIT_FAULT = 1,   /* a check found a fault */
    EXIT_TROUBLE = 2, /* the job could not be done */
};

enum severity {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
    SEVERITY_TROUBLE, /* the job could not be done */
};

const char *severity_name(enum severity severity);

/* "PLACE: warning: MESSAGE", without a newline. */
void diagnostic_put(struct buf *out, bool in_colour, const char *place, enum severity severity,
                    const char *message);
/* A line that says what to do next. */
void diagnostic_put_hint(struct buf *out, bool in_colour, const char *hint);
/* Prints the message and the hint, which may be NULL. */
void diagnostic_print(FILE *stream, const char *place, enum severity severity, const char *message,
                      const char *hint);
