#include "provider/argument-docs.h"

#include "base/text.h"
#include "provider/declaration.h"

enum {
    MAX_WORDS_IN_NAME = 4,
};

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
    for (text = text_skip(text, " \n*`"); !strchr(stops, *text); text = text_skip(text, " \n*`")) {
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

const char *prose_take_name_list(struct prose *prose, const char *text)
{
    struct probe *probe = prose->probe;
    const char *names[MAX_PROBE_ARGUMENTS];
    AUTO_BUF name = {0};
    const char *next = text_skip(text, " \n");

    if (text_starts_with(next, probe->name) && next[strlen(probe->name)] == '(')
        next += strlen(probe->name);

    bool in_brackets = *next == '(';
    bool adds_name = false;
    next += in_brackets;
    for (size_t i = 0; i < probe->argument_count; i++) {
        char separator = ',';

        if (i + 1 == probe->argument_count)
            separator = in_brackets ? ')' : '\0';
        next =
            read_name(&probe->arguments[i], next, ",)", in_brackets ? MAX_WORDS_IN_NAME : 1, &name);
        if (!next || *next != separator)
            return text;
        next += *next != '\0';
        names[i] = name.length ? arena_strdup(prose->arena, name.data) : NULL;
        adds_name |= names[i] && !probe->arguments[i].name;
    }
    for (size_t i = 0; i < probe->argument_count; i++)
        if (!probe->arguments[i].name)
            probe->arguments[i].name = names[i];
    return adds_name ? text_skip(next, " :;-") : text;
}

/* Returns the text after "@param", or NULL. */
static const char *after_param_tag(const char *line)
{
    if ((*line != '@' && *line != '\\') || !text_starts_with(line + 1, "param"))
        return NULL;
    line += strlen("@param");
    if (*line == '[')
        line += strcspn(line, " \n");
    return *line == ' ' ? text_skip(line, " ") : NULL;
}

/* Returns the text after "1.", "2)", "arg0:" or a bullet, or NULL. */
static const char *after_list_mark(const char *line)
{
    const char *digits = text_starts_with(line, "arg") ? line + strlen("arg") : line;
    const char *marks = "-*+";

    if (is_digit(*digits)) {
        line = text_skip(digits, "0123456789");
        marks = ".):";
    }
    if (!*line || !strchr(marks, *line) || line[1] != ' ')
        return NULL;
    return text_skip(line + 1, " ");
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
static bool apply_item(struct prose *prose, const char *text, const char *end, bool is_param,
                       struct argument *by_position)
{
    const char *word = text_skip(text, "`");
    size_t length = word_length(word);
    const char *rest = text_skip(word + length, "` ");
    bool is_labelled =
        length && (is_param || *rest == ':' || *rest == '\n' || text_starts_with(rest, "- "));
    struct argument *argument =
        is_labelled ? probe_find_argument(prose->probe, word, length) : NULL;

    if (!argument)
        argument = by_position;
    if (!argument)
        return false;
    if (is_labelled && !argument->name)
        argument->name = arena_strndup(prose->arena, word, length);
    argument->description =
        copy_joined(prose->arena, is_labelled ? text_skip(rest, ":- ") : text, end);
    return true;
}

/*
 * Moves the items that describe arguments out of the prose. An item that names no argument is
 * matched by its position, but only if there is one item for each argument.
 */
static void read_items(struct prose *prose, item_mark *after_mark)
{
    struct probe *probe = prose->probe;
    struct buf rest = {0};
    size_t count = 0, index = 0;

    for (const char *line = buf_text(&prose->text); *line; line = strchr(line, '\n') + 1)
        count += after_mark(line) != NULL;
    if (count == 0)
        return;
    for (const char *line = buf_text(&prose->text), *end; *line; line = end) {
        const char *text = after_mark(line);

        end = text ? end_of_item(line, after_mark) : strchr(line, '\n') + 1;

        struct argument *by_position = NULL;
        if (text && count == probe->argument_count)
            by_position = &probe->arguments[index++];
        if (!text || !apply_item(prose, text, end, after_mark == after_param_tag, by_position))
            buf_append(&rest, line, end - line);
    }
    buf_free(&prose->text);
    prose->text = rest;
}

void prose_take_items(struct prose *prose)
{
    read_items(prose, after_param_tag);
    if (prose->probe->argument_count && !*prose->probe->arguments[0].description)
        read_items(prose, after_list_mark);
}

void prose_take_for_argument(struct prose *prose, size_t start, struct argument *argument)
{
    const char *text = buf_text(&prose->text) + start;
    AUTO_BUF name = {0};

    if (!argument->name && read_name(argument, text, "", 1, &name) && name.length)
        argument->name = arena_strdup(prose->arena, name.data);
    else if (!*argument->description)
        argument->description = copy_joined(prose->arena, text, text + strlen(text));
    buf_truncate(&prose->text, start);
}
