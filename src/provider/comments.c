#include "provider/comments.h"

#include "base/text.h"
#include "provider/declaration.h"

enum {
    MAX_WORDS_IN_NAME = 4,
    MAX_CLAUSE_LENGTH = 200,
};

struct reader {
    struct probe *probe;
    struct arena *arena;
    struct buf prose; /* lines without comment marks, each ending in \n */
};

static const char *skip(const char *text, const char *characters)
{
    return text + strspn(text, characters);
}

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
    line = skip(line + strlen("probe"), " ");
    return *skip(line + word_length(line), " ") == '(';
}

static void trim_end(struct buf *text, size_t floor, const char *characters)
{
    while (text->length > floor && strchr(characters, text->data[text->length - 1]))
        buf_truncate(text, text->length - 1);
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
            from = skip(from + strlen(tag), " :,.");
        } else {
            *to++ = *from++;
        }
    }
    buf_truncate(text, to - text->data);
    return found;
}

static void add_line(struct reader *reader, const char *line, const char *end)
{
    struct buf *prose = &reader->prose;
    size_t start = prose->length;

    while (line < end && (*line == ' ' || *line == '\t'))
        line++;
    put_as_utf8(prose, line, end - line);
    if (prose->length == start) {
        buf_putc(prose, '\n');
        return;
    }
    if (is_disabled_probe(prose->data + start)) {
        buf_truncate(prose, start);
        return;
    }
    reader->probe->optional |= remove_optional(prose, start);
    trim_end(prose, start, " ");
    if (!*skip(prose->data + start, "-=*#~_/ "))
        buf_truncate(prose, start);
    buf_putc(prose, '\n');
}

static void add_comment(struct reader *reader, const struct comment *comment)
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
        add_line(reader, line, line_end);
        line = line_end + 1;
    }
}

/* Copies lines as one line. */
static const char *copy_joined(struct arena *arena, const char *text, const char *end)
{
    while (text < end && strchr(" \n", *text))
        text++;
    while (end > text && strchr(" \n", end[-1]))
        end--;

    char *copy = arena_strndup(arena, text, end - text);
    for (char *newline = copy; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    return copy;
}

static bool is_type_word(const struct argument *argument, const char *word, size_t length)
{
    if (is_type_keyword(word, length))
        return true;
    for (const char *c = argument->type; *c; c += word_length(c) ? word_length(c) : 1)
        if (word_length(c) == length && !strncmp(c, word, length))
            return true;
    return length > 2 && text_starts_with(word + length - 2, "_t");
}

/*
 * Reads "int position" or "int number of items" up to one of `stops`, and gives the words after
 * the type as one name. Returns where it stopped, or NULL if this is prose.
 */
static const char *read_name(const struct argument *argument, const char *text, const char *stops,
                             size_t max_words, struct buf *name)
{
    size_t words = 0;

    buf_truncate(name, 0);
    for (text = skip(text, " \n*`"); !strchr(stops, *text); text = skip(text, " \n*`")) {
        size_t length = word_length(text);

        if (length == 0)
            return NULL;
        if (words == 0 && is_type_word(argument, text, length)) {
            max_words = MAX_WORDS_IN_NAME;
        } else {
            if (words++)
                buf_putc(name, '_');
            buf_append(name, text, length);
        }
        text += length;
    }
    return words <= max_words ? text : NULL;
}

/* "(int position, int value)" or "position, value". Returns the text after it, or all the text. */
static const char *read_name_list(struct reader *reader, const char *text)
{
    struct probe *probe = reader->probe;
    const char *names[MAX_PROBE_ARGUMENTS];
    AUTO_BUF name = {0};
    const char *next = skip(text, " \n");

    if (text_starts_with(next, probe->name) && next[strlen(probe->name)] == '(')
        next += strlen(probe->name);

    bool in_brackets = *next == '(';
    bool adds_name = false;
    next += in_brackets;
    for (size_t i = 0; i < probe->argument_count; i++) {
        bool is_last = i + 1 == probe->argument_count;

        next =
            read_name(&probe->arguments[i], next, ",)", in_brackets ? MAX_WORDS_IN_NAME : 1, &name);
        if (!next || *next != (!is_last ? ',' : in_brackets ? ')' : '\0'))
            return text;
        next += *next != '\0';
        names[i] = name.length ? arena_strdup(reader->arena, name.data) : NULL;
        adds_name |= names[i] && !probe->arguments[i].name;
    }
    for (size_t i = 0; i < probe->argument_count; i++)
        if (!probe->arguments[i].name)
            probe->arguments[i].name = names[i];
    return adds_name ? skip(next, " :;-") : text;
}

/* Returns the text after "@param", or NULL. */
static const char *after_param_tag(const char *line)
{
    if ((*line != '@' && *line != '\\') || !text_starts_with(line + 1, "param"))
        return NULL;
    line += strlen("@param");
    if (*line == '[')
        line += strcspn(line, " \n");
    return *line == ' ' ? skip(line, " ") : NULL;
}

/* Returns the text after "1.", "2)", "arg0:" or a bullet, or NULL. */
static const char *after_list_mark(const char *line)
{
    const char *digits = text_starts_with(line, "arg") ? line + strlen("arg") : line;

    if (is_digit(*digits)) {
        line = skip(digits, "0123456789");
        return *line && strchr(".):", *line) && line[1] == ' ' ? skip(line + 1, " ") : NULL;
    }
    return *line && strchr("-*+", *line) && line[1] == ' ' ? skip(line + 1, " ") : NULL;
}

typedef const char *item_mark(const char *line);

/* An item runs on to a blank line, a tag or the next item. */
static const char *end_of_item(const char *line, item_mark *after_mark)
{
    do
        line = strchr(line, '\n') + 1;
    while (*line && *line != '\n' && *line != '@' && !after_mark(line));
    return line;
}

/* `by_position` is the argument that the item describes if it names none; it may be NULL. */
static bool apply_item(struct reader *reader, const char *text, const char *end, bool is_param,
                       struct argument *by_position)
{
    const char *word = skip(text, "`");
    size_t length = word_length(word);
    const char *rest = skip(word + length, "` ");
    bool is_labelled =
        length && (is_param || *rest == ':' || *rest == '\n' || text_starts_with(rest, "- "));
    struct argument *argument =
        is_labelled ? probe_find_argument(reader->probe, word, length) : NULL;

    if (!argument)
        argument = by_position;
    if (!argument)
        return false;
    if (is_labelled && !argument->name)
        argument->name = arena_strndup(reader->arena, word, length);
    argument->description = copy_joined(reader->arena, is_labelled ? skip(rest, ":- ") : text, end);
    return true;
}

/* Moves the items that describe arguments out of the prose. Order counts only if all are there. */
static void read_items(struct reader *reader, item_mark *after_mark)
{
    struct probe *probe = reader->probe;
    struct buf rest = {0};
    size_t count = 0, index = 0;

    for (const char *line = buf_text(&reader->prose); *line; line = strchr(line, '\n') + 1)
        count += after_mark(line) != NULL;
    if (count == 0)
        return;
    for (const char *line = buf_text(&reader->prose), *end; *line; line = end) {
        const char *text = after_mark(line);

        end = text ? end_of_item(line, after_mark) : strchr(line, '\n') + 1;
        if (!text ||
            !apply_item(reader, text, end, after_mark == after_param_tag,
                        count == probe->argument_count ? &probe->arguments[index++] : NULL))
            buf_append(&rest, line, end - line);
    }
    buf_free(&reader->prose);
    reader->prose = rest;
}

static void add_comments(struct reader *reader, const struct probe_place *place, size_t first,
                         size_t end)
{
    for (size_t i = first; i < end; i++)
        add_comment(reader, &place->comments[i]);
}

/* A comment among the arguments describes the one before it, unless it starts a line. */
static void read_inner_comment(struct reader *reader, const struct probe_place *place, size_t index)
{
    const struct comment *comment = &place->comments[index];
    size_t count = reader->probe->argument_count, which = 0;
    size_t start = reader->prose.length;
    AUTO_BUF name = {0};

    add_comment(reader, comment);
    if (count == 0)
        return;
    while (which + 1 < count && place->arguments[which + 1].comments_before <= index)
        which++;
    if (comment->starts_line && which + 1 < count && place->arguments[0].comments_before <= index)
        which++;

    struct argument *argument = &reader->probe->arguments[which];
    const char *text = buf_text(&reader->prose) + start;
    if (!argument->name && read_name(argument, text, "", 1, &name) && name.length)
        argument->name = arena_strdup(reader->arena, name.data);
    else if (!*argument->description)
        argument->description = copy_joined(reader->arena, text, text + strlen(text));
    buf_truncate(&reader->prose, start);
}

/* The comments that reach down to the probe with no blank line, and are not another line's. */
static size_t first_leading(const struct probe_place *place)
{
    size_t first = place->keyword->comments_before;
    unsigned line = place->keyword->at.line;

    for (; first > place->first; first--) {
        const struct comment *comment = &place->comments[first - 1];

        if (comment->at.file != place->keyword->at.file ||
            (comment->last_line != line &&
             (comment->last_line + 1 != line || !comment->starts_line)))
            break;
        line = comment->at.line;
    }
    return first;
}

/* Between two probes on one line, only a list of names in brackets is about the first. */
static bool leads_next_probe(const struct comment *comment, const struct token *following)
{
    return token_is(following, "probe") && following->at.line == comment->last_line &&
           *skip(comment->text, "/* ") != '(';
}

/* The comments on the probe's last line, and those aligned below them. */
static size_t end_of_trailing(const struct probe_place *place)
{
    size_t first = place->last->comments_before, end = first;

    for (; end < place->following->comments_before; end++) {
        const struct comment *comment = &place->comments[end];
        bool continues = end > first && comment->at.line == comment[-1].last_line + 1 &&
                         comment->at.column == comment[-1].at.column;

        if ((comment->at.line != place->last->at.line && !continues) ||
            leads_next_probe(comment, place->following))
            break;
    }
    return end;
}

size_t document_probe(struct probe *probe, const struct probe_place *place, struct arena *arena)
{
    struct reader reader = {.probe = probe, .arena = arena};
    size_t trailing = place->last->comments_before;
    size_t end = end_of_trailing(place);
    size_t leading = first_leading(place);

    if (leading == end)
        return end;
    for (size_t i = place->keyword->comments_before; i < trailing; i++)
        read_inner_comment(&reader, place, i);

    /* With an argument on each line, the last comment is the last argument's. */
    size_t count = probe->argument_count;
    if (count > 1 && trailing < end && place->arguments[count - 1].line > place->keyword->at.line &&
        place->arguments[count - 1].comments_before > place->arguments[count - 2].comments_before)
        read_inner_comment(&reader, place, trailing++);

    struct buf inner = reader.prose;
    reader.prose = (struct buf){0};
    add_comments(&reader, place, trailing, end);
    AUTO_FREE char *trailing_text = buf_take(&reader.prose);
    reader.prose = inner;
    add_comments(&reader, place, leading, place->keyword->comments_before);

    const char *rest = read_name_list(&reader, trailing_text);
    buf_puts(&reader.prose, rest);
    read_items(&reader, after_param_tag);
    if (count && !*probe->arguments[0].description)
        read_items(&reader, after_list_mark);
    trim_end(&reader.prose, 0, "\n");
    probe->description = arena_strdup(arena, skip(buf_text(&reader.prose), "\n"));
    buf_free(&reader.prose);
    return end;
}
