#include "provider/prose.h"

#include "base/printable.h"
#include "base/text.h"

/* The length of the UTF-8 sequence that starts the text, or 0. */
static size_t sequence_length(const unsigned char *text, size_t room)
{
    size_t length = *text < 0xc2 || *text > 0xf4 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;

    for (size_t i = 1; i < length; i++)
        if (i >= room || (text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

/* Appends printable UTF-8, taking a byte that is not UTF-8 for Latin-1. */
static void put_as_utf8(struct buf *out, const char *text, size_t length)
{
    const unsigned char *c = (const unsigned char *)text, *end = c + length;

    while (c < end) {
        size_t run = 0;

        while (c + run < end && c[run] >= ' ' && c[run] < 0x7f)
            run++;
        buf_append(out, c, run);
        c += run;
        if (c == end)
            break;

        char character[5] = {' '};
        size_t size = sequence_length(c, end - c);
        if (size) {
            memcpy(character, c, size);
        } else if (*c >= 0x80) {
            character[0] = (char)(0xc0 | *c >> 6);
            character[1] = (char)(0x80 | (*c & 0x3f));
        }
        buf_put_printable(out, character);
        c += size ? size : 1;
    }
}

static bool is_disabled_probe(const char *line)
{
    if (!text_starts_with(line, "probe "))
        return false;
    line = text_skip(line + strlen("probe"), " ");
    return *text_skip(line + word_length(line), " ") == '(';
}

static void add_line(struct prose *prose, const char *line, const char *end)
{
    struct buf *text = &prose->text;
    size_t start = text->length;

    while (line < end && (*line == ' ' || *line == '\t'))
        line++;
    put_as_utf8(text, line, end - line);
    if (text->length == start) {
        buf_putc(text, '\n');
        return;
    }
    if (is_disabled_probe(text->data + start)) {
        prose->has_disabled_probe = true;
        buf_truncate(text, start);
        return;
    }
    buf_trim_end(text, start, " ");
    if (!*text_skip(text->data + start, "-=*#~_/ "))
        buf_truncate(text, start);
    buf_putc(text, '\n');
}

void prose_add_comment(struct prose *prose, const struct comment *comment)
{
    const char *line = comment->text + 1;
    const char *end = comment->text + comment->length;
    bool is_block = text_starts_with(comment->text, "/*");
    const char mark = *(is_block ? line : comment->text);

    if (is_block)
        for (end -= 2; end > line && end[-1] == '*';)
            end--;
    for (bool is_first = true; line <= end; is_first = false) {
        const char *newline = memchr(line, '\n', end - line);
        const char *line_end = newline ? newline : end;

        while (line < line_end && (*line == ' ' || *line == '\t') && !is_first)
            line++;
        while (line < line_end && (*line == mark || (is_first && (*line == '!' || *line == '<'))))
            line++;
        add_line(prose, line, line_end);
        line = line_end + 1;
    }
}
