#include "provider/prose.h"

#include "base/printable.h"
#include "base/text.h"

enum {
    MAX_CLAUSE_LENGTH = 200,
};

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

static bool is_negation(const char *word, size_t length)
{
    static const char *const words[] = {"cannot", "never", "no", "non", "nor", "not", "without"};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (length == strlen(words[i]) && !strncasecmp(word, words[i], length))
            return true;
    return length == 1 && *word == 't'; /* what follows the apostrophe of "isn't" */
}

/*
 * Whether the prose only speaks of the tag at `at`: it is quoted, or a negation precedes it in its
 * clause. Of the line before, only the last word counts, since a tag often has a line to itself.
 */
static bool is_mention(const char *prose, const char *at)
{
    bool is_last_word = false;

    if (at > prose && strchr("`'\"", at[-1]))
        return true;
    if (at - prose > MAX_CLAUSE_LENGTH)
        prose = at - MAX_CLAUSE_LENGTH;
    while (at > prose && !strchr(".,:;!?()", at[-1])) {
        const char *end = at;

        while (at > prose && is_word_character(at[-1]))
            at--;
        if (at == end)
            is_last_word |= *--at == '\n';
        else if (is_negation(at, end - at) || is_last_word)
            return is_negation(at, end - at);
    }
    return false;
}

/* Removes each @optional from the line that starts at `start`. Returns whether there was one. */
static bool remove_optional(struct buf *text, size_t start)
{
    static const char tag[] = "@optional";
    char *to = strchr(text->data + start, '@');
    bool found = false;

    if (!to)
        return false;
    for (const char *from = to; *from;) {
        if (text_starts_with(from, tag) && !is_word_character(from[strlen(tag)]) &&
            (to == text->data + start || !is_word_character(to[-1])) &&
            !is_mention(text->data, to)) {
            found = true;
            from = text_skip(from + strlen(tag), " :,.");
        } else {
            *to++ = *from++;
        }
    }
    buf_truncate(text, to - text->data);
    return found;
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
        buf_truncate(text, start);
        return;
    }
    prose->probe->optional |= remove_optional(text, start);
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
