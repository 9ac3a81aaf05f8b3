/* Reads printf formats, for those who write a marker's arguments and those who print them. */
#pragma once

#include "trace/schema.h"

enum {
    FORMAT_ABSENT = -1,
    FORMAT_ARGUMENT = -2, /* a '*' */
    FORMAT_MAX_WIDTH = 4096,
};

#define FORMAT_ERRNO_FIELD "errno"

struct conversion {
    const char *start; /* its '%' */
    const char *end;
    size_t flag_count; /* after the '%' */
    int width;
    int precision;
    bool is_long;
    /* '%' and 'm' take no argument. 0 is for %n, numbered arguments, long double and wide text. */
    char letter;
    enum trace_type type;
};

/* Finds the first conversion in the text. Safe in a signal handler. */
bool format_next(const char *text, struct conversion *conversion);

static inline bool conversion_has_value(const struct conversion *conversion)
{
    return conversion->letter != '%' && conversion->letter != 'm';
}

struct format_argument {
    enum trace_type type;
    int precision;
};

/* Whether it has a %m. Its events may then have FORMAT_ERRNO_FIELD after the arguments. */
bool format_uses_errno(const char *format);

/* Returns how many arguments it takes, or -1 if there are too many or one cannot be recorded. */
int format_arguments(const char *format, struct format_argument *arguments, int most);
