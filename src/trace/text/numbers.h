/* Appends numbers and times as text. */
#pragma once

#include <stdint.h>

#include "base/buf.h"

/*
 * These two print decimal integers as buf_printf() would. They exist because a trace has millions
 * of numbers, and with printf() `sdtkit dump` takes twice as long.
 */
void buf_put_unsigned(struct buf *out, uint64_t value);
void buf_put_signed(struct buf *out, int64_t value);
/* Appends value / 10^decimals exactly: 1500 with 3 decimals is "1.500". Up to 19 decimals. */
void buf_put_fixed_point(struct buf *out, uint64_t value, unsigned decimals);

/* Appends a date and time in UTC, without a zone: "2027-01-02T04:25:55". */
void buf_put_utc(struct buf *out, uint64_t seconds_since_1970);
/* Appends three significant digits and a unit: "12.3 ms". */
void buf_put_duration(struct buf *out, double nanoseconds);
