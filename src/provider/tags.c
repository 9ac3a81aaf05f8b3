#include "provider/tags.h"

#include "base/spelling.h"
#include "base/text.h"
#include "provider/lengths.h"
#include "provider/lexer.h"

/* Returns the end of "@NAME" and so many words after it, or NULL if the text is anything else. */
static const char *match_tag(const char *text, const char *name, unsigned word_count)
{
    if (*text != '@' || word_length(text + 1) != strlen(name) || !text_starts_with(text + 1, name))
        return NULL;
    text += 1 + strlen(name);
    for (unsigned i = 0; i < word_count; i++) {
        text = text_skip(text, " ");
        if (!word_length(text))
            return NULL;
        text += word_length(text);
    }
    return text;
}

/* The last character of the text other than a space or a line end, or 0 at a paragraph's start. */
static char last_mark(const struct buf *text)
{
    size_t line_ends = 0;

    for (size_t i = text->length; i-- && line_ends < 2;) {
        if (text->data[i] == '\n')
            line_ends++;
        else if (text->data[i] != ' ')
            return text->data[i];
    }
    return '\0';
}

/* Whether a tag that comes after `before` and ends at `end` is a line or a sentence of its own. */
static bool stands_alone(const struct buf *before, const char *end)
{
    const char *previous = before->length ? &before->data[before->length - 1] : "\n";

    if (*previous == '\n' && *end == '\n')
        return true;
    if (*previous != '\n' && *previous != ' ')
        return false;

    char mark = last_mark(before);
    if (mark && !strchr(".!?", mark))
        return false;
    if (*end == '.')
        return end[1] == ' ' || end[1] == '\n';
    /* Without a full stop, the sentence may go on in the next line. */
    return *end == '\n' && !(end[1] >= 'a' && end[1] <= 'z');
}

/* Returns the text after the tag that starts `at`, or NULL if no tag stands there. */
static const char *take_tag(struct tags *tags, const struct buf *before, const char *at)
{
    const char *end = match_tag(at, "optional", 0);

    if (end && stands_alone(before, end)) {
        tags->is_optional = true;
        return text_skip(end, ". ");
    }
    end = match_tag(at, "key", 1) ?: match_tag(at, "label", 1) ?: match_tag(at, "aborts", 0);
    if (end && stands_alone(before, end)) {
        buf_append(&tags->span_tags, at, end - at);
        buf_putc(&tags->span_tags, '\n');
        return text_skip(end, ". ");
    }
    end = match_tag(at, "length", 2);
    if (!end || !stands_alone(before, end))
        return NULL;

    const char *words = text_skip(at + strlen("@length"), " ");
    buf_append(&tags->lengths, words, end - words);
    buf_putc(&tags->lengths, '\n');
    return text_skip(end, ". ");
}

void tags_take(struct tags *tags, struct buf *text, size_t start)
{
    AUTO_BUF kept = {0};

    if (!strchr(buf_text(text) + start, '@'))
        return;
    for (const char *at = text->data + start; *at;) {
        const char *rest = take_tag(tags, &kept, at);

        if (!rest) {
            buf_putc(&kept, *at++);
            continue;
        }
        if (*rest == '\n')
            buf_trim_end(&kept, 0, " ");
        at = rest;
    }
    buf_truncate(text, start);
    buf_append(text, kept.data, kept.length);
}

static bool refuse_word(const struct probe *probe, const char *word, const char *wanted,
                        struct error *error)
{
    error_at(error, probe->file, probe->line, probe->column,
             "@length names '%.*s', which is not %s argument of %s", (int)word_length(word), word,
             wanted, probe->full_name);
    return error_hint(error, "write '@length STRING NUMBER', with the names of two arguments");
}

bool tags_apply_length(const char *words, struct probe *probe, struct error *error)
{
    const char *second = text_skip(words + word_length(words), " ");
    size_t length = word_length(second);
    struct argument *string = probe_find_argument(probe, words, word_length(words));
    const struct argument *number = probe_find_argument(probe, second, length);

    if (!string || string->kind != ARGUMENT_STRING)
        return refuse_word(probe, words, "a string", error);
    if (number && argument_may_be_length(number))
        string->length_argument = number - probe->arguments + 1;
    else if (length == strlen(NO_LENGTH) && text_starts_with(second, NO_LENGTH))
        string->length_argument = 0;
    else
        return refuse_word(probe, second, "an integer", error);
    return true;
}

static const struct argument *argument_at(const struct probe *probe, const char *word)
{
    return probe_find_argument(probe, word, word_length(word));
}

/* Returns the word after the tag's name. */
static const char *tag_word(const char *tag)
{
    return text_skip(tag + 1 + word_length(tag + 1), " ");
}

bool tags_apply_span_tag(const char *text, struct probe *probe)
{
    bool is_key = match_tag(text, "key", 1);

    if (match_tag(text, "aborts", 0)) {
        probe->aborts = true;
        return true;
    }
    if (!is_key && !match_tag(text, "label", 1))
        return false;

    const struct argument *argument = argument_at(probe, tag_word(text));
    unsigned *number = is_key ? &probe->key_argument : &probe->label_argument;
    if (!argument || *number)
        return false;
    *number = argument - probe->arguments + 1;
    return true;
}

static bool apply_span_tags(const struct tags *tags, struct probe *probe, struct error *error)
{
    for (const char *line = buf_text(&tags->span_tags); *line; line = strchr(line, '\n') + 1) {
        /* In kernel-doc, "@key unused" describes the argument of that name. */
        bool is_description = argument_at(probe, line + 1) && !argument_at(probe, tag_word(line));

        if (is_description || tags_apply_span_tag(line, probe))
            continue;
        error_at(error, probe->file, probe->line, probe->column, "'%.*s' %s of %s",
                 (int)strcspn(line, "\n"), line,
                 argument_at(probe, tag_word(line)) ? "repeats a tag" : "names no argument",
                 probe->full_name);
        return error_hint(error, "a probe may have one '@key ARGUMENT' and one '@label ARGUMENT'");
    }
    return true;
}

void tags_copy_span_tags(struct probe *to, const struct probe *from)
{
    to->aborts |= from->aborts;
    if (to->argument_count != from->argument_count)
        return;
    if (from->key_argument)
        to->key_argument = from->key_argument;
    if (from->label_argument)
        to->label_argument = from->label_argument;
}

void tags_free(struct tags *tags)
{
    buf_free(&tags->span_tags);
    buf_free(&tags->lengths);
}

/* Whether the text starts with "@length" or a misspelling of it, and then a string's name. */
static bool is_meant_as_length(const char *text, const struct probe *probe)
{
    static const char *const names[] = {"length", "size", NULL};
    const char *after = text + 1 + word_length(text + 1);
    const char *first = text_skip(after, " \n:(`");
    const char *second = text_skip(first + word_length(first), " ");
    const struct argument *string = argument_at(probe, first);

    if (!string || string->kind != ARGUMENT_STRING)
        return false;
    /* In kernel-doc and gtk-doc, "@len" refers to the argument of that name. */
    if (argument_at(probe, text + 1) && (*after == ':' || !argument_at(probe, second)))
        return false;

    AUTO_FREE char *name = xasprintf("%.*s", (int)word_length(text + 1), text + 1);
    return spelling_suggest(name, names);
}

static bool check_description(const char *text, const struct probe *probe, struct error *error)
{
    for (const char *at = text; (at = strchr(at, '@')); at++) {
        bool is_code = at > text && at[-1] == '`';

        if (!is_code && is_meant_as_length(at, probe)) {
            error_at(error, probe->file, probe->line, probe->column,
                     "'@%.*s' in the comment of %s is not a tag as it stands",
                     (int)word_length(at + 1), at + 1, probe->full_name);
            return error_hint(error, "write just '@length STRING NUMBER' on a line, or put "
                                     "it in backquotes if it is only text");
        }
    }
    return true;
}

bool tags_apply(const struct tags *tags, struct probe *probe, struct error *error)
{
    if (tags->has_stray_length) {
        error_at(error, probe->file, probe->line, probe->column,
                 "a comment before %s has @length, but belongs to no probe", probe->full_name);
        return error_hint(error, "put the comment directly above its probe, with no blank line");
    }
    probe->optional = tags->is_optional;
    if (!apply_span_tags(tags, probe, error))
        return false;
    probe_set_default_lengths(probe);
    for (const char *line = buf_text(&tags->lengths); *line; line = strchr(line, '\n') + 1)
        if (!tags_apply_length(line, probe, error))
            return false;
    for (size_t i = 0; i < probe->argument_count; i++)
        if (!check_description(probe->arguments[i].description, probe, error))
            return false;
    return check_description(probe->description, probe, error);
}
