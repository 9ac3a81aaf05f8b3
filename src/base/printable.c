#include "base/printable.h"

#include <stdbool.h>
#include <stdint.h>

size_t utf8_sequence_length(const char *string, size_t room)
{
    const unsigned char *text = (const unsigned char *)string;
    size_t length = 2;

    if (*text < 0xc2 || *text > 0xf4)
        return 0;
    if (*text >= 0xe0)
        length = *text < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; i++)
        if (i >= room || (text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

size_t printable_length(const char *string)
{
    /* By length. Anything smaller is a control character, or has a shorter encoding. */
    static const unsigned smallest[] = {0, 0, 0xa0, 0x800, 0x10000};
    const unsigned char *text = (const unsigned char *)string;

    if (*text < 0x80)
        return *text >= ' ' && *text != 0x7f;

    size_t length = utf8_sequence_length(string, SIZE_MAX);
    if (length == 0)
        return 0;

    unsigned code = *text & (0x7fu >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (text[i] & 0x3f);

    bool is_character =
        code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) && code != 0xfffe && code != 0xffff;
    bool reorders_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code >= smallest[length] && is_character && !reorders_text ? length : 0;
}

void buf_put_printable(struct buf *buf, const char *text)
{
    const char *next = text;

    while (*next) {
        size_t run = 0;

        for (size_t length; (length = printable_length(next + run));)
            run += length;
        buf_append(buf, next, run);
        next += run;
        if (*next)
            buf_printf(buf, "\\x%02x", (unsigned char)*next++);
    }
}
