#include "provider/prose.h"

#include "base/printable.h"
#include "base/text.h"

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
        size_t size = utf8_sequence_length((const char *)c, end - c);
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

    bool is_decoration = !*text_skip(text->data + start, "-=*#~_/ ");
    if (is_decoration)
        buf_truncate(text, start);
    buf_putc(text, '\n');
}

/* Skips the marks that open a line: "**" or "*!<" in the first, and " * " in the others. */
static const char *skip_marks(const char *line, const char *end, char mark, bool is_first)
{
    if (is_first) {
        while (line < end && (*line == mark || *line == '!' || *line == '<'))
            line++;
        return line;
    }
    while (line < end && (*line == ' ' || *line == '\t'))
        line++;
    while (line < end && *line == mark)
        line++;
    return line;
}

void prose_add_comment(struct prose *prose, const struct comment *comment)
{
    const char *line = comment->text + 1;
    const char *end = comment->text + comment->length;
    char mark = *comment->text;

    if (text_starts_with(comment->text, "/*")) {
        mark = '*';
        end -= strlen("*/");
        while (end > line && end[-1] == '*')
            end--;
    }
    for (bool is_first = true; line <= end; is_first = false) {
        const char *newline = memchr(line, '\n', end - line);
        const char *line_end = newline ? newline : end;

        add_line(prose, skip_marks(line, line_end, mark, is_first), line_end);
        line = line_end + 1;
    }
}
