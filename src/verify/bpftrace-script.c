#include "verify/bpftrace-script.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/text.h"
#include "provider/lexer.h"

#define BLANKS " \t\r\n"

struct script_reader {
    struct bpftrace_script *script;
    const char *next;
    struct script_place place; /* of `next` */
    size_t depth;              /* of braces */
    bool in_predicate;
    bool follows_field_sign; /* the last token was "." or "->" */
    struct usdt_clause clause;
};

static void advance(struct script_reader *reader, const char *end)
{
    for (; reader->next < end; reader->next++) {
        reader->place.column++;
        if (*reader->next == '\n')
            reader->place = (struct script_place){reader->place.line + 1, 1};
    }
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && !strncasecmp(text, word, length);
}

/* `text` is at the opening quote. */
static const char *string_end(const char *text)
{
    for (text++; *text && *text != '"' && *text != '\n'; text++)
        if (*text == '\\' && text[1])
            text++;
    return text + (*text == '"');
}

/* Returns the end of the comment or preprocessor line that starts the text, or else `text`. */
static const char *skip_comment(const char *text)
{
    if (text_starts_with(text, "/*")) {
        const char *end = strstr(text + 2, "*/");

        return end ? end + 2 : strchr(text, '\0');
    }
    if (*text != '#' && !text_starts_with(text, "//"))
        return text;

    const char *end = strchrnul(text, '\n');
    while (*text == '#' && *end && (end[-1] == '\\' || (end[-1] == '\r' && end[-2] == '\\')))
        end = strchrnul(end + 1, '\n');
    return end;
}

/* Appends one part of a point, without its quotes, and returns its end. */
static const char *read_part(const char *text, struct buf *part, bool *has_parameter)
{
    while (*text && !strchr(BLANKS ":,{", *text)) {
        if (*text != '"') {
            *has_parameter |= *text == '$' && isdigit((unsigned char)text[1]);
            buf_putc(part, *text++);
            continue;
        }

        const char *end = string_end(text);
        for (text++; text < end && *text != '"'; text++) {
            text += *text == '\\' && text + 1 < end;
            buf_putc(part, *text);
        }
        text = end;
    }
    return text;
}

/* Reads usdt:NAME, usdt:PATH:NAME or usdt:PATH:PROVIDER:NAME, and skips any other kind of point. */
static const char *read_point(struct script_reader *reader, size_t type_length)
{
    struct arena *arena = &reader->script->arena;
    const char *start = reader->next, *end = start + type_length;
    const char *parts[3] = {0};
    size_t count = 0;
    bool ends_empty = false;

    for (; *end == ':'; count++) {
        AUTO_BUF part = {0};
        bool has_parameter = false;

        end = read_part(end + 1, &part, &has_parameter);
        ends_empty = part.length == 0;
        if (count < COUNT_OF(parts) && part.length && !has_parameter)
            parts[count] = arena_strdup(arena, part.data);
    }
    /* "U" is short for usdt, and "u" for uprobe. */
    if (!is_word(start, type_length, "usdt") && !text_starts_with(start, "U:"))
        return end;

    struct usdt_point point = {
        .text = arena_strndup(arena, start, end - start),
        .is_malformed = count > COUNT_OF(parts) || ends_empty,
        .place = reader->place,
    };
    if (!point.is_malformed) {
        point.path = count > 1 ? parts[0] : NULL;
        point.provider = count > 2 ? parts[1] : NULL;
        point.name = parts[count - 1];
    }
    VEC_PUSH(&reader->clause.points, point);
    return end;
}

static void note_argument(struct script_reader *reader, size_t length)
{
    const size_t start = strlen("arg"), most_digits = 6;
    const char *word = reader->next;

    if (length <= start || length > start + most_digits || !text_starts_with(word, "arg") ||
        text_skip(word + start, "0123456789") != word + length)
        return;

    size_t needed = strtoul(word + start, NULL, 10) + 1;
    if (needed > reader->clause.arguments_needed) {
        reader->clause.arguments_needed = needed;
        reader->clause.argument_place = reader->place;
    }
}

/* missing_probes = "warn" */
static bool allows_missing_probes(const char *word, size_t length)
{
    const char *value = text_skip(word + length, BLANKS "=\"");

    if (!is_word(word, length, "missing_probes") &&
        !is_word(word, length, "bpftrace_missing_probes"))
        return false;
    return text_starts_with(value, "warn") || text_starts_with(value, "ignore");
}

static const char *read_word(struct script_reader *reader)
{
    const char *word = reader->next;
    size_t length = word_length(word);

    if (reader->depth == 0 && !reader->in_predicate && word[length] == ':')
        return read_point(reader, length);
    if (!reader->follows_field_sign)
        note_argument(reader, length);
    reader->script->allows_missing_probes |= allows_missing_probes(word, length);
    return word + length;
}

static void end_clause(struct script_reader *reader)
{
    if (reader->clause.points.count)
        VEC_PUSH(&reader->script->clauses, reader->clause);
    reader->clause = (struct usdt_clause){0};
    reader->in_predicate = false;
}

/* Returns the token's end. */
static const char *read_token(struct script_reader *reader)
{
    const char *text = reader->next;

    if (is_word_character(*text))
        return read_word(reader);
    if (*text == '"')
        return string_end(text);
    if (*text == '$' || *text == '@')
        return text + 1 + word_length(text + 1);
    if (*text == '/' && reader->depth == 0)
        reader->in_predicate = true;
    if (*text == '{')
        reader->depth++;
    if (*text == '}' && reader->depth > 0 && --reader->depth == 0)
        end_clause(reader);
    return text + (text_starts_with(text, "->") ? 2 : 1);
}

void bpftrace_script_read(struct bpftrace_script *script, const char *text)
{
    struct script_reader reader = {script, text + text_bom_length(text, strlen(text)),
                                   .place = {1, 1}};

    while (*reader.next) {
        const char *start = reader.next;
        const char *end = skip_comment(text_skip(start, BLANKS));

        if (end == start) {
            end = read_token(&reader);
            /* The second dot of a range, as in 0..arg1, is no such sign. */
            bool is_dot = *start == '.' && !reader.follows_field_sign;
            reader.follows_field_sign = is_dot || text_starts_with(start, "->");
        }
        advance(&reader, end);
    }
    end_clause(&reader);
}

void bpftrace_script_free(struct bpftrace_script *script)
{
    VEC_EACH (clause, &script->clauses)
        VEC_FREE(&clause->points);
    VEC_FREE(&script->clauses);
    arena_free(&script->arena);
}
