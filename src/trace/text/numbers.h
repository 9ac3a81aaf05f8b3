/* Numbers as text. The put_ functions do what printf() does in a fraction of its time. */
#pragma once

#include <stdint.h>

#include "base/buf.h"

enum {
    MAX_NUMBER_LENGTH = 32, /* of what a put_ function may overwrite */
};

/* These return the end of the text, and add no NUL. */
char *put_unsigned(char *at, uint64_t value);
char *put_signed(char *at, int64_t value);
char *put_hexadecimal(char *at, uint64_t value);
/* Nine digits, with leading zeros. */
char *put_nanoseconds(char *at, uint32_t value);

/* "2027-01-02T04:25:55" */
void buf_put_utc(struct buf *out, uint64_t seconds_since_1970);
/* Three digits and a unit: "12.3 ms". */
void buf_put_duration(struct buf *out, double nanoseconds);
