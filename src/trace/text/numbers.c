#include "trace/text/numbers.h"

#include <time.h>

enum {
    MAX_TEXT_SIZE = 32,
};

void buf_put_fixed_point(struct buf *out, uint64_t value, unsigned decimals)
{
    char text[MAX_TEXT_SIZE];
    char *end = text + sizeof text, *start = end;

    for (unsigned place = 0; value > 0 || place <= decimals; place++) {
        if (place > 0 && place == decimals)
            *--start = '.';
        *--start = (char)('0' + value % 10);
        value /= 10;
    }
    buf_append(out, start, end - start);
}

void buf_put_unsigned(struct buf *out, uint64_t value)
{
    buf_put_fixed_point(out, value, 0);
}

void buf_put_signed(struct buf *out, int64_t value)
{
    if (value < 0)
        buf_putc(out, '-');
    buf_put_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buf_put_utc(struct buf *out, uint64_t seconds_since_1970)
{
    time_t seconds = (time_t)seconds_since_1970;
    char text[MAX_TEXT_SIZE];
    struct tm parts;

    gmtime_r(&seconds, &parts);
    buf_append(out, text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts));
}

void buf_put_duration(struct buf *out, double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = nanoseconds;
    size_t unit = 0;
    int decimals = 2;

    /* Each threshold is the least value that would round up to a fourth digit. */
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    if (unit == 0 || value >= 99.95)
        decimals = 0;
    else if (value >= 9.995)
        decimals = 1;
    buf_printf(out, "%.*f %s", decimals, value, units[unit]);
}
