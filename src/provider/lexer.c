#include "provider/lexer.h"

#include "base/text.h"

bool is_one_of(const char *text, size_t length, const char *words)
{
    if (length == 0)
        return false;
    for (const char *word = words; (word = strchr(word, *text)); word++)
        if ((word == words || word[-1] == ' ') && !strncmp(word, text, length) &&
            word[length] == ' ')
            return true;
    return false;
}

static bool refuse_nul(const char *name, const char *text, const char *nul, struct error *error)
{
    struct position at = {name, 1, 1};

    for (const char *c = text; c < nul; c++) {
        at.line += *c == '\n';
        at.column = *c == '\n' ? 1 : at.column + 1;
    }
    error_at_position(error, at, "a NUL byte: this file is binary, UTF-16 or UTF-32");
    return error_hint(error, "save it as UTF-8");
}

/* Text that was pasted from a web page often has no-break spaces. */
static void append_with_plain_spaces(struct buf *clean, const char *text, const char *end)
{
    for (const char *space; (space = memmem(text, end - text, "\xc2\xa0", 2)); text = space + 2) {
        buf_append(clean, text, space - text);
        buf_putc(clean, ' ');
    }
    buf_append(clean, text, end - text);
}

bool lexer_normalize(struct buf *clean, const char *name, const char *text, size_t size,
                     struct error *error)
{
    const char *end = text + size;
    const char *nul = memchr(text, '\0', size);

    if (nul)
        return refuse_nul(name, text, nul, error);
    text += text_bom_length(text, size);
    for (const char *cr; (cr = memchr(text, '\r', end - text));) {
        append_with_plain_spaces(clean, text, cr);
        for (text = cr; text < end && *text == '\r';)
            text++;
        /* Before an LF, any number of CRs are part of that one line end. */
        if (text == end || *text != '\n')
            for (; cr < text; cr++)
                buf_putc(clean, '\n');
    }
    append_with_plain_spaces(clean, text, end);
    return true;
}

void lexer_start(struct lexer *lexer, const char *name, const char *text)
{
    *lexer = (struct lexer){.cursor = {.next = text, .line_start = text, .file = name, .line = 1}};
}

void lexer_free(struct lexer *lexer)
{
    VEC_FREE(&lexer->comments);
}

static struct position position_of(const struct cursor *cursor)
{
    return (struct position){cursor->file, cursor->line, cursor->next - cursor->line_start + 1};
}

static void move_to(struct cursor *cursor, const char *end)
{
    for (const char *newline; (newline = memchr(cursor->next, '\n', end - cursor->next));) {
        cursor->next = cursor->line_start = newline + 1;
        cursor->line++;
    }
    cursor->next = end;
}

static void read_comment(struct lexer *lexer, const char *end)
{
    struct cursor *cursor = &lexer->cursor;
    struct comment comment = {
        .text = cursor->next,
        .length = end - cursor->next,
        .at = position_of(cursor),
        .starts_line = !cursor->line_has_token,
    };

    move_to(cursor, end);
    comment.last_line = cursor->line;
    if (!lexer->in_directive)
        VEC_PUSH(&lexer->comments, comment);
}

void lexer_read_hash_comment(struct lexer *lexer, const struct token *hash)
{
    lexer->cursor.next = hash->text;
    lexer->cursor.line_has_token = false;
    read_comment(lexer, strchrnul(hash->text, '\n'));
}

static bool skip_space(struct lexer *lexer, struct error *error)
{
    struct cursor *cursor = &lexer->cursor;

    for (;;) {
        const char *c = cursor->next;

        if (*c == ' ' || *c == '\t' || *c == '\f' || *c == '\v') {
            cursor->next++;
        } else if (*c == '\n' && !lexer->in_directive) {
            move_to(cursor, c + 1);
            cursor->line_has_token = false;
        } else if (*c == '\\' && c[1 + strspn(c + 1, " \t")] == '\n') {
            move_to(cursor, strchr(c, '\n') + 1);
        } else if (*c == '/' && c[1] == '/') {
            read_comment(lexer, strchrnul(c, '\n'));
        } else if (*c == '/' && c[1] == '*') {
            const char *end = c + 2;

            while ((end = strchr(end, '*')) && end[1] != '/')
                end++;
            if (!end)
                return error_at_position(error, position_of(cursor), "this comment has no end");
            read_comment(lexer, end + 2);
        } else {
            return true;
        }
    }
}

/* As in cpp, a quote that is not closed takes the rest of its line. */
static const char *end_of_literal(const char *quote)
{
    const char *c = quote + 1;

    while (*c && *c != '\n' && *c != *quote)
        c += *c == '\\' && c[1] && c[1] != '\n' ? 2 : 1;
    return c + (*c == *quote);
}

static size_t punctuation_length(const char *c)
{
    if (*c == '.')
        return c[1] == '.' && c[2] == '.' ? 3 : 1;
    if (c[1] == *c)
        return strchr("&|=<>", *c) ? 2 : 1;
    return c[1] == '=' && strchr("!<>", *c) ? 2 : 1;
}

bool lexer_next(struct lexer *lexer, struct token *token, struct error *error)
{
    struct cursor *cursor = &lexer->cursor;

    if (!skip_space(lexer, error))
        return false;

    const char *start = cursor->next;
    const char *end = start;
    enum token_kind kind;
    if (!*start || *start == '\n') {
        kind = TOKEN_END;
    } else if (is_word_character(*start) || *start == '$') {
        kind = is_digit(*start) ? TOKEN_NUMBER : TOKEN_WORD;
        while (is_word_character(*end) || *end == '$')
            end++;
    } else if (*start == '"' || *start == '\'') {
        kind = TOKEN_LITERAL;
        end = end_of_literal(start);
    } else if (*start > ' ' && *start < 0x7f) {
        kind = TOKEN_PUNCTUATION;
        end += punctuation_length(start);
    } else {
        kind = TOKEN_STRAY;
        end++;
    }
    *token = (struct token){
        .text = start,
        .at = position_of(cursor),
        .length = end - start,
        .comments_before = lexer->comments.count,
        .kind = kind,
        .starts_line = !cursor->line_has_token,
    };
    cursor->next = end;
    cursor->line_has_token = true;
    return true;
}
