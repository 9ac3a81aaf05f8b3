#include "trace/tsdl.h"

#include "base/text.h"

#define DIGITS "0123456789"

static const char escaped_bytes[] = "\"\\\n\r\t";
static const char escape_letters[] = "\"\\nrt";

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static size_t word_length(const char *text)
{
    const char *end = text;

    while (*end == '_' || is_digit(*end) || ((*end | 0x20) >= 'a' && (*end | 0x20) <= 'z'))
        end++;
    return end - text;
}

bool tsdl_is_identifier(const char *text)
{
    return *text && !is_digit(*text) && !text[word_length(text)];
}

void tsdl_put_string(struct buf *out, const char *text)
{
    buf_putc(out, '"');
    for (; *text; text++) {
        const char *special = strchr(escaped_bytes, *text);

        if (special)
            buf_printf(out, "\\%c", escape_letters[special - escaped_bytes]);
        else
            buf_putc(out, *text);
    }
    buf_putc(out, '"');
}

static const char *skip_space(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");

        const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (!end)
            return at;
        at = end + 2;
    }
}

/* Returns a literal's length with its quotes, or 0 if it is unclosed or has an unknown escape. */
static size_t string_length(const char *text)
{
    for (size_t i = 1; text[i] && text[i] != '\n'; i++) {
        if (text[i] == '"')
            return i + 1;
        if (text[i] == '\\' && (!text[++i] || !strchr(escape_letters, text[i])))
            break;
    }
    return 0;
}

static void advance(struct tsdl_lexer *lexer)
{
    const char *at = lexer->token = skip_space(lexer->token + lexer->length);

    if ((lexer->length = word_length(at))) {
        lexer->kind = is_digit(*at) ? TSDL_NUMBER : TSDL_WORD;
    } else if (*at == '"' && (lexer->length = string_length(at))) {
        lexer->kind = TSDL_STRING;
    } else {
        lexer->kind = *at ? TSDL_MARK : TSDL_END;
        lexer->length = *at != '\0';
    }
}

void tsdl_start(struct tsdl_lexer *lexer, const char *file, const char *text)
{
    *lexer = (struct tsdl_lexer){.file = file, .start = text, .token = text};
    advance(lexer);
}

bool tsdl_fail(const struct tsdl_lexer *lexer, struct error *error, const char *format, ...)
{
    AUTO_BUF message = {0};
    unsigned line = 1, column = 1;
    va_list arguments;

    for (const char *at = lexer->start; at < lexer->token; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    va_start(arguments, format);
    buf_vprintf(&message, format, arguments);
    va_end(arguments);
    return error_at(error, lexer->file, line, column, "%s", buf_text(&message));
}

/*
 * Steps over the tokens of `text`. On a mismatch, both lexers are left at the tokens that differ.
 */
static bool match(struct tsdl_lexer *lexer, struct tsdl_lexer *wanted, const char *text)
{
    for (tsdl_start(wanted, NULL, text); wanted->kind != TSDL_END; advance(wanted)) {
        if (lexer->length != wanted->length ||
            memcmp(lexer->token, wanted->token, wanted->length) != 0)
            return false;
        advance(lexer);
    }
    return true;
}

bool tsdl_accept(struct tsdl_lexer *lexer, const char *text)
{
    struct tsdl_lexer attempt = *lexer, wanted;

    if (!match(&attempt, &wanted, text))
        return false;
    *lexer = attempt;
    return true;
}

bool tsdl_expect(struct tsdl_lexer *lexer, const char *text, struct error *error)
{
    struct tsdl_lexer wanted;

    return match(lexer, &wanted, text) ||
           tsdl_fail(lexer, error, "expected '%.*s'", (int)wanted.length, wanted.token);
}

bool tsdl_number(struct tsdl_lexer *lexer, uint64_t *number, struct error *error)
{
    if (lexer->kind != TSDL_NUMBER || strspn(lexer->token, DIGITS) != lexer->length)
        return tsdl_fail(lexer, error, "expected a decimal number");
    *number = 0;
    for (size_t i = 0; i < lexer->length; i++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, lexer->token[i] - '0', number))
            return tsdl_fail(lexer, error, "this number is too large");
    advance(lexer);
    return true;
}

bool tsdl_string(struct tsdl_lexer *lexer, struct arena *arena, const char **text,
                 struct error *error)
{
    if (lexer->kind != TSDL_STRING)
        return tsdl_fail(lexer, error, "expected a string");

    char *out = arena_alloc(arena, lexer->length);
    *text = out;
    for (const char *at = lexer->token + 1; *at != '"'; at++) {
        if (*at == '\\')
            *out++ = escaped_bytes[strchr(escape_letters, *++at) - escape_letters];
        else
            *out++ = *at;
    }
    advance(lexer);
    return true;
}

bool tsdl_word(struct tsdl_lexer *lexer, struct arena *arena, const char **word,
               struct error *error)
{
    if (lexer->kind != TSDL_WORD)
        return tsdl_fail(lexer, error, "expected a name");
    *word = arena_strndup(arena, lexer->token, lexer->length);
    advance(lexer);
    return true;
}
