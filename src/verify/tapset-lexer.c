#include "verify/tapset-lexer.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

static const char keywords[] = "probe global private function if else for foreach in limit return "
                               "delete while break continue next string long try catch";
static const char long_operators[] = "<<< >>> <<= >>= == != <= >= =~ !~ += -= *= /= %= &= ^= |= .= "
                                     "&& || ++ -- -> << >> %( %? %: %)";

struct lexer {
    const char *next, *end, *line_start;
    unsigned line;
};

static bool is_listed(const char *text, size_t length, const char *list)
{
    for (const char *word = list; *word;) {
        const char *end = strchrnul(word, ' ');

        if ((size_t)(end - word) == length && !memcmp(word, text, length))
            return true;
        word = *end ? end + 1 : end;
    }
    return false;
}

bool script_token_is(const struct script_token *token, const char *text)
{
    return token->kind != SCRIPT_STRING && token->length == strlen(text) &&
           !memcmp(token->text, text, token->length);
}

bool script_token_is_any(const struct script_token *token, const char *list)
{
    return token->kind != SCRIPT_STRING && is_listed(token->text, token->length, list);
}

int script_argument_number(const struct script_token *token)
{
    const size_t start = strlen("$arg");
    const int too_large = 1000000;
    size_t end = start;
    int number = 0;

    if (token->kind != SCRIPT_NAME || token->length <= start ||
        memcmp(token->text, "$arg", start) != 0)
        return -1;
    while (end < token->length && isdigit((unsigned char)token->text[end]) && number < too_large)
        number = 10 * number + (token->text[end++] - '0');

    /* $arg1$ is the argument printed as text. */
    bool is_whole = end == token->length || token->text[end] == '$';
    return end > start && is_whole ? number : -1;
}

const struct script_token *script_argument_end(const struct script_token *token,
                                               const struct script_token *end)
{
    for (size_t depth = 0; token < end; token++) {
        if (depth == 0 && script_token_is_any(token, ", )"))
            break;
        if (script_token_is_any(token, "( ["))
            depth++;
        else if (depth > 0 && script_token_is_any(token, ") ]"))
            depth--;
    }
    return token;
}

void script_string_put(struct buf *value, const struct script_token *token)
{
    for (size_t i = 0; i < token->length; i++) {
        /* The lexer has seen to it that a string does not end in half an escape. */
        if (token->text[i] == '\\' && strchr("abtnvfrx01234567\\", token->text[++i]))
            buf_putc(value, '\\');
        buf_putc(value, token->text[i]);
    }
}

bool script_fail(struct script_error *error, const struct script_token *token, const char *format,
                 ...)
{
    va_list arguments;

    *error = (struct script_error){.line = token->line, .column = token->column};
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

static const char *explain_junk(const struct script_token *token)
{
    if (*token->text == '"')
        return "this string does not end";
    if (*token->text == '%')
        return "this embedded code does not end";
    if (*token->text == '$' || *token->text == '@')
        return "a script's arguments are numbered from 1";
    if (text_bom_length(token->text, token->length))
        return "SystemTap does not accept a byte order mark";
    return "this character has no place outside a string or comment";
}

bool script_expected(struct script_error *error, const struct script_token *token, const char *what)
{
    switch (token->kind) {
    case SCRIPT_JUNK:
        return script_fail(error, token, "%s", explain_junk(token));
    case SCRIPT_END:
        return script_fail(error, token, "expected %s, but the file ends", what);
    case SCRIPT_STRING:
        return script_fail(error, token, "expected %s, but found a string", what);
    case SCRIPT_EMBEDDED:
        return script_fail(error, token, "expected %s, but found embedded code", what);
    case SCRIPT_KEYWORD:
        return script_fail(error, token, "expected %s, but found the keyword '%.*s'", what,
                           SCRIPT_SHOWN(token));
    default:
        return script_fail(error, token, "expected %s, but found '%.*s'", what,
                           SCRIPT_SHOWN(token));
    }
}

bool script_refuse(struct script_error *error, const struct script_token *token,
                   const char *message)
{
    script_fail(error, token, "%s", message);
    error->is_limit = true;
    return false;
}

/* The byte at an offset from the next one, or 0 past the end. */
static unsigned char peek(const struct lexer *lexer, size_t offset)
{
    return offset < (size_t)(lexer->end - lexer->next) ? lexer->next[offset] : 0;
}

static bool is_at(const struct lexer *lexer, const char pair[static 2])
{
    return lexer->end - lexer->next >= 2 && !memcmp(lexer->next, pair, 2);
}

static void advance(struct lexer *lexer, size_t count)
{
    for (; count > 0 && lexer->next < lexer->end; count--) {
        if (*lexer->next++ == '\n') {
            lexer->line++;
            lexer->line_start = lexer->next;
        }
    }
}

/* Moves past the next `close`, which is looked for after the first `skip` bytes. */
static bool skip_past(struct lexer *lexer, size_t skip, const char *close)
{
    advance(lexer, skip);

    const char *found = memmem(lexer->next, lexer->end - lexer->next, close, strlen(close));
    advance(lexer, (found ? found + strlen(close) : lexer->end) - lexer->next);
    return found != NULL;
}

/* As in stap, a comment that is not closed runs to the end of the file. */
static void skip_space(struct lexer *lexer)
{
    for (;;) {
        if (isspace(peek(lexer, 0)))
            advance(lexer, 1);
        else if (peek(lexer, 0) == '#' || is_at(lexer, "//"))
            skip_past(lexer, 1, "\n");
        else if (is_at(lexer, "/*"))
            skip_past(lexer, 2, "*/");
        else
            return;
    }
}

static enum script_token_kind read_string(struct lexer *lexer)
{
    advance(lexer, 1);
    while (lexer->next < lexer->end && *lexer->next != '"' && *lexer->next != '\n')
        advance(lexer, *lexer->next == '\\' ? 2 : 1);
    if (peek(lexer, 0) != '"')
        return SCRIPT_JUNK;
    lexer->next++;
    return SCRIPT_STRING;
}

static enum script_token_kind read_argument(struct lexer *lexer)
{
    bool is_zero = true;

    for (lexer->next++; isdigit(peek(lexer, 0)); lexer->next++)
        is_zero &= *lexer->next == '0';
    return is_zero ? SCRIPT_JUNK : SCRIPT_ARGUMENT;
}

static bool is_word_byte(unsigned char byte)
{
    return isalnum(byte) || byte == '_' || byte == '$';
}

static enum script_token_kind read_word(struct lexer *lexer)
{
    const char *start = lexer->next++;

    while (is_word_byte(peek(lexer, 0)))
        lexer->next++;
    if (*start == '@')
        return SCRIPT_AT_WORD;
    return is_listed(start, lexer->next - start, keywords) ? SCRIPT_KEYWORD : SCRIPT_NAME;
}

static size_t operator_length(const struct lexer *lexer)
{
    for (size_t length = 3; length > 1; length--)
        if (ispunct(peek(lexer, length - 1)) && is_listed(lexer->next, length, long_operators))
            return length;
    return 1;
}

static enum script_token_kind read_token(struct lexer *lexer)
{
    unsigned char first = peek(lexer, 0);

    if (lexer->next == lexer->end)
        return SCRIPT_END;
    if (first == '"')
        return read_string(lexer);
    if (is_at(lexer, "%{"))
        return skip_past(lexer, 2, "%}") ? SCRIPT_EMBEDDED : SCRIPT_JUNK;
    if ((first == '$' || first == '@') && isdigit(peek(lexer, 1)))
        return read_argument(lexer);
    if (isdigit(first)) {
        while (isalnum(peek(lexer, 0)))
            lexer->next++;
        return SCRIPT_NUMBER;
    }
    if (is_word_byte(first) || first == '@')
        return read_word(lexer);
    if (ispunct(first)) {
        lexer->next += operator_length(lexer);
        return SCRIPT_OPERATOR;
    }
    do
        lexer->next++;
    while (!isascii(peek(lexer, 0)));
    return SCRIPT_JUNK;
}

static struct script_token next_token(struct lexer *lexer)
{
    const char *after_last = lexer->next;

    skip_space(lexer);

    struct script_token token = {.text = lexer->next,
                                 .line = lexer->line,
                                 .column = lexer->next - lexer->line_start + 1,
                                 .follows_space = lexer->next != after_last};

    /* $# and @# count the script's arguments, and a tapset must work without any. */
    if (is_at(lexer, "$#") || is_at(lexer, "@#")) {
        token.kind = *lexer->next == '$' ? SCRIPT_NUMBER : SCRIPT_STRING;
        token.text = "0";
        token.length = 1;
        lexer->next += 2;
        return token;
    }
    token.kind = read_token(lexer);
    token.length = lexer->next - token.text;
    if (token.kind == SCRIPT_STRING) {
        token.text++;
        token.length -= 2;
    }
    return token;
}

void script_tokenize(const char *text, size_t size, script_tokens *tokens)
{
    /* stap reads no further than a NUL. */
    struct lexer lexer = {text, text + strnlen(text, size), text, 1};

    do
        VEC_PUSH(tokens, next_token(&lexer));
    while (tokens->items[tokens->count - 1].kind != SCRIPT_END);
}
