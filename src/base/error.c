#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/diagnostic.h"
#include "base/terminal.h"

__attribute__((format(printf, 1, 0))) static char *format_text(const char *format,
                                                               va_list arguments)
{
    struct buf text = {0};

    buf_vprintf(&text, format, arguments);
    return buf_take(&text);
}

/* The new texts are made first, since they may quote the failure that they replace. */
static bool replace(struct error *error, char *place, char *message)
{
    error_free(error);
    error->place = place;
    error->message = message;
    return false;
}

bool error_set(struct error *error, const char *place, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *message = format_text(format, arguments);
    va_end(arguments);
    return replace(error, place ? xstrdup(place) : NULL, message);
}

bool error_at(struct error *error, const char *file, unsigned line, unsigned column,
              const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *message = format_text(format, arguments);
    va_end(arguments);
    return replace(error, xasprintf("%s:%u:%u", file, line, column), message);
}

bool error_errno(struct error *error, const char *place, const char *action)
{
    return error_set(error, place, "cannot %s: %s", action, strerror(errno));
}

bool error_hint(struct error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *hint = format_text(format, arguments);
    va_end(arguments);
    free(error->hint);
    error->hint = hint;
    return false;
}

void error_print(const struct error *error, FILE *stream)
{
    bool in_colour = terminal_has_colour(stream);
    AUTO_BUF text = {0};

    diagnostic_put(&text, in_colour, error->place ? error->place : program_invocation_short_name,
                   SEVERITY_ERROR, error->message);
    buf_putc(&text, '\n');
    if (error->hint)
        diagnostic_put_hint(&text, in_colour, error->hint);
    fputs(text.data, stream);
}

void error_free(struct error *error)
{
    free(error->place);
    free(error->message);
    free(error->hint);
    *error = (struct error){0};
}

size_t printable_length(const char *string)
{
    static const unsigned smallest[] = {0, 0, 0xa0, 0x800, 0x10000};
    const unsigned char *text = (const unsigned char *)string;

    if (*text < 0x80)
        return *text >= ' ' && *text != 0x7f;
    if (*text < 0xc2 || *text > 0xf4)
        return 0;

    size_t length = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    unsigned code = *text & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }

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
