#include "base/diagnostic.h"

#include "base/printable.h"
#include "base/terminal.h"

const char *severity_name(enum severity severity)
{
    if (severity == SEVERITY_NOTE)
        return "note";
    return severity == SEVERITY_WARNING ? "warning" : "error";
}

void diagnostic_put(struct buf *out, bool in_colour, const char *place, enum severity severity,
                    const char *message)
{
    static const enum colour colours[] = {[SEVERITY_NOTE] = CYAN,
                                          [SEVERITY_WARNING] = MAGENTA,
                                          [SEVERITY_ERROR] = RED,
                                          [SEVERITY_TROUBLE] = RED};

    buf_put_coloured(out, in_colour, BOLD, place);
    buf_puts(out, ": ");
    buf_put_coloured(out, in_colour, colours[severity], severity_name(severity));
    buf_puts(out, ": ");
    buf_put_printable(out, message);
}

void diagnostic_put_hint(struct buf *out, bool in_colour, const char *hint)
{
    buf_puts(out, "  ");
    buf_put_coloured(out, in_colour, CYAN, "hint");
    buf_puts(out, ": ");
    buf_put_printable(out, hint);
    buf_putc(out, '\n');
}

void diagnostic_print(FILE *stream, const char *place, enum severity severity, const char *message,
                      const char *hint)
{
    bool in_colour = terminal_has_colour(stream);
    AUTO_BUF text = {0};

    diagnostic_put(&text, in_colour, place, severity, message);
    buf_putc(&text, '\n');
    if (hint)
        diagnostic_put_hint(&text, in_colour, hint);
    fputs(text.data, stream);
}
