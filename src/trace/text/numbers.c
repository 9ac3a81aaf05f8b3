#include "trace/text/numbers.h"

#include <endian.h>
#include <string.h>
#include <time.h>

enum {
    EIGHT_DIGITS = 100000000,
};

/*
 * The eight digits of a value, a byte each, the first in the lowest. Each step splits every part of
 * the word in two at once, with a multiplication and a shift for the division.
 */
static uint64_t spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;

    return tens | (twos - 10 * tens) << 8;
}

static char *put_digits(char *at, uint64_t digits, unsigned skipped)
{
    uint64_t text = htole64((digits | 0x3030303030303030) >> 8 * skipped);

    memcpy(at, &text, sizeof text);
    return at + sizeof text - skipped;
}

char *put_unsigned(char *at, uint64_t value)
{
    if (value >= EIGHT_DIGITS)
        return put_digits(put_unsigned(at, value / EIGHT_DIGITS),
                          spread_digits(value % EIGHT_DIGITS), 0);

    uint64_t digits = spread_digits(value);
    return put_digits(at, digits, value ? __builtin_ctzll(digits) / 8 : 7);
}

char *put_signed(char *at, int64_t value)
{
    *at = '-';
    return put_unsigned(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

char *put_hexadecimal(char *at, uint64_t value)
{
    *at++ = '0';
    *at++ = 'x';
    for (int shift = (63 - __builtin_clzll(value | 1)) & ~3; shift >= 0; shift -= 4)
        *at++ = "0123456789abcdef"[value >> shift & 15];
    return at;
}

char *put_nanoseconds(char *at, uint32_t value)
{
    *at = (char)('0' + value / EIGHT_DIGITS);
    return put_digits(at + 1, spread_digits(value % EIGHT_DIGITS), 0);
}

void buf_put_utc(struct buf *out, uint64_t seconds_since_1970)
{
    time_t seconds = (time_t)seconds_since_1970;
    struct tm parts;

    gmtime_r(&seconds, &parts);
    buf_commit(out, strftime(buf_reserve(out, MAX_NUMBER_LENGTH), MAX_NUMBER_LENGTH,
                             "%Y-%m-%dT%H:%M:%S", &parts));
}

void buf_put_duration(struct buf *out, double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = nanoseconds;
    size_t unit = 0;

    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    buf_printf(out, "%.*f %s",
               unit == 0 || value >= 99.95 ? 0
               : value >= 9.995            ? 1
                                           : 2,
               value, units[unit]);
}
