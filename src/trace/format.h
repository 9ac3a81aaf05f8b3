/*
 * Parses printf formats. The recorder and libsdtkit use this to learn the types of a marker's
 * arguments, and the readers use it to print the marker's message.
 */
#pragma once

#include "trace/schema.h"

enum {
    FORMAT_ABSENT = -1,   /* the conversion has no width, or no precision */
    FORMAT_ARGUMENT = -2, /* it has a '*', which takes the amount from an argument */
    FORMAT_MAX_WIDTH = 4096,
};

#define FORMAT_ERRNO_FIELD "errno"

/* One conversion of a format, such as "%-8.3s". */
struct conversion {
    const char *start; /* points to its '%' */
    const char *end;
    size_t flag_count; /* how many flag characters follow the '%' */
    int width;
    int precision;
    bool is_long; /* it has a length modifier other than h or hh */
    /* 0 if it cannot be recorded: %n, a numbered argument, a long double or wide text. */
    char letter;
    enum trace_type type;
};

/* Parses the first conversion in the text, or returns false. Safe in a signal handler. */
bool format_next(const char *text, struct conversion *conversion);

/* Whether the conversion prints an argument, as all do but %% and %m. */
static inline bool conversion_has_value(const struct conversion *conversion)
{
    return conversion->letter != '%' && conversion->letter != 'm';
}

struct format_argument {
    enum trace_type type;
    int precision;
};

/* Whether the format has a %m. Its events may then have FORMAT_ERRNO_FIELD after the arguments. */
bool format_uses_errno(const char *format);

/*
 * Fills in the format's arguments and returns their number. Returns -1 if there are more than
 * `most`, or if one cannot be recorded.
 */
int format_arguments(const char *format, struct format_argument *arguments, int most);
