#include "verify/tapset-lexer.h"

#include <ctype.h>

#include "base/text.h"

struct lexer {
    const char *next, *end, *line_start;
    unsigned line;
};

bool script_token_is(const struct script_token *token, const char *text)
{
    return token->kind != SCRIPT_STRING && token->length == strlen(text) &&
           !memcmp(token->text, text, token->length);
}

bool script_fail(struct script_error *error, const struct script_token *token, const char *message)
{
    *error = (struct script_error){message, token->line, token->column, false};
    return false;
}

static bool is_at(const struct lexer *lexer, const char *text)
{
    size_t length = strlen(text);

    return (size_t)(lexer->end - lexer->next) >= length && !memcmp(lexer->next, text, length);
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
    advance(lexer,
            found ? found - lexer->next + strlen(close) : (size_t)(lexer->end - lexer->next));
    return found != NULL;
}

static bool skip_string(struct lexer *lexer)
{
    advance(lexer, 1);
    while (lexer->next < lexer->end && *lexer->next != '"' && *lexer->next != '\n')
        advance(lexer, *lexer->next == '\\' ? 2 : 1);
    return is_at(lexer, "\"") && skip_past(lexer, 0, "\"");
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$';
}

static size_t operator_length(const struct lexer *lexer)
{
    static const char *const pairs[] = {
        "%(", "%?", "%:", "%)", "+=", "==", "!=", "<=", ">=", "&&", "||", "$#", "@#"};

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (is_at(lexer, pairs[i]))
            return 2;
    return 1;
}

/* Leaves the kind as SCRIPT_END for blanks and comments. Returns what is wrong, or NULL. */
static const char *read_token(struct lexer *lexer, struct script_token *token)
{
    char first = *lexer->next;

    if (isspace((unsigned char)first)) {
        advance(lexer, 1);
    } else if (first == '#' || is_at(lexer, "//")) {
        skip_past(lexer, 1, "\n");
    } else if (is_at(lexer, "/*")) {
        return skip_past(lexer, 2, "*/") ? NULL : "this comment does not end";
    } else if (is_at(lexer, "%{")) {
        token->kind = SCRIPT_EMBEDDED;
        return skip_past(lexer, 2, "%}") ? NULL : "this embedded code does not end";
    } else if (first == '"') {
        token->kind = SCRIPT_STRING;
        return skip_string(lexer) ? NULL : "this string does not end";
    } else if ((is_word_byte(first) || first == '@') && operator_length(lexer) == 1) {
        token->kind = SCRIPT_WORD;
        do
            lexer->next++;
        while (lexer->next < lexer->end && is_word_byte(*lexer->next));
    } else if (ispunct((unsigned char)first)) {
        token->kind = SCRIPT_OPERATOR;
        lexer->next += operator_length(lexer);
    } else {
        return "this character has no place outside a string or comment";
    }
    return NULL;
}

static struct script_token start_token(const struct lexer *lexer)
{
    return (struct script_token){
        .text = lexer->next, .line = lexer->line, .column = lexer->next - lexer->line_start + 1};
}

bool script_tokenize(const char *text, size_t size, script_tokens *tokens,
                     struct script_error *error)
{
    const char *start = text + text_bom_length(text, size);
    struct lexer lexer = {start, text + size, start, 1};
    bool ok = true;

    while (ok && lexer.next < lexer.end) {
        struct script_token token = start_token(&lexer);
        const char *fault = read_token(&lexer, &token);
        unsigned quotes = token.kind == SCRIPT_STRING;

        token.length = lexer.next - token.text - 2 * quotes;
        token.text += quotes;
        if (fault)
            ok = script_fail(error, &token, fault);
        else if (token.kind != SCRIPT_END)
            VEC_PUSH(tokens, token);
    }
    VEC_PUSH(tokens, start_token(&lexer));
    return ok;
}
