#include "base/terminal.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/printable.h"
#include "base/text.h"

bool terminal_is_smart(FILE *stream)
{
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

bool terminal_has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");

    return !(refusal && *refusal) && terminal_is_smart(stream);
}

void buf_put_coloured(struct buf *buf, bool in_colour, enum colour colour, const char *text)
{
    static const char *const codes[] = {
        [BOLD] = "1", [RED] = "1;31", [GREEN] = "1;32", [MAGENTA] = "1;35", [CYAN] = "1;36"};

    if (in_colour)
        buf_printf(buf, "\033[%sm", codes[colour]);
    buf_put_printable(buf, text);
    if (in_colour)
        buf_puts(buf, "\033[m");
}
