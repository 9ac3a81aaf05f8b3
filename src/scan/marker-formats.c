#include "scan/marker-formats.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"

/* Its address stands in the map for a marker whose formats differ or cannot be read. */
static char no_single_format;

/* `at` follows the backslash. Returns the end of the escape, or NULL if it is not one of a byte. */
static const char *put_escape(struct buf *out, const char *at)
{
    static const char letters[] = "abefnrtv\\'\"?", bytes[] = "\a\b\033\f\n\r\t\v\\'\"?";
    const char *letter = *at ? strchr(letters, *at) : NULL;

    if (letter) {
        buf_putc(out, bytes[letter - letters]);
        return at + 1;
    }

    bool is_hexadecimal = *at == 'x';
    char digits[4] = "";

    at += is_hexadecimal;

    size_t length = strspn(at, is_hexadecimal ? "0123456789abcdefABCDEF" : "01234567");
    length = length < 3 ? length : 3;
    memcpy(digits, at, length);
    buf_putc(out, (char)strtol(digits, NULL, is_hexadecimal ? 16 : 8));
    return length ? at + length : NULL;
}

/* Appends the value of adjacent string literals. Returns false if the text is anything else. */
static bool put_literals(struct buf *out, const char *at)
{
    while (*(at += strspn(at, " ")) == '"') {
        for (at++; *at != '"';) {
            if (*at && *at != '\\')
                buf_putc(out, *at++);
            else if (!*at || !(at = put_escape(out, at + 1)))
                return false;
        }
        at++;
    }
    return !*at;
}

void formats_add_note(struct map *formats, struct arena *arena, const char *descriptor, size_t size)
{
    size_t length = strnlen(descriptor, size);
    AUTO_BUF format = {0};

    if (length + 1 >= size || descriptor[size - 1])
        return;

    void **slot = map_slot(formats, arena_strdup(arena, descriptor), length);
    if (!put_literals(&format, descriptor + length + 1) ||
        (*slot && strcmp(*slot, buf_text(&format)) != 0))
        *slot = &no_single_format;
    else if (!*slot)
        *slot = arena_strdup(arena, buf_text(&format));
}

const char *formats_find(const struct map *formats, const char *full_name)
{
    const char *format = map_get(formats, full_name, strlen(full_name));

    return format == &no_single_format ? NULL : format;
}
