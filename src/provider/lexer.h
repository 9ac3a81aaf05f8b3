/* The tokens and comments of a provider file. */
#pragma once

#include <string.h>

#include "base/error.h"
#include "base/vec.h"

enum token_kind {
    TOKEN_END, /* of the file, or of a directive's line */
    TOKEN_WORD,
    TOKEN_NUMBER, /* anything that starts with a digit */
    TOKEN_LITERAL,
    TOKEN_PUNCTUATION,
    TOKEN_STRAY, /* a byte that only a comment may hold */
};

struct position {
    const char *file;
    unsigned line;
    unsigned column;
};

struct token {
    const char *text;
    struct position at;
    unsigned length;
    unsigned comments_before; /* how many comments the lexer had kept when it read this */
    enum token_kind kind;
    bool starts_line;
};

struct comment {
    const char *text; /* including the characters that open and close it */
    unsigned length;
    struct position at;
    unsigned last_line;
    bool starts_line;
};

struct cursor {
    const char *next;
    const char *line_start;
    const char *file;
    unsigned line;
    bool line_has_token;
};

struct lexer {
    struct cursor cursor;
    bool in_directive; /* the line's end ends the input, and comments are dropped */
    VEC(struct comment) comments;
};

#define error_at_position(error, at, ...)                                                          \
    error_at(error, (at).file, (at).line, (at).column, __VA_ARGS__)

/*
 * Appends the text in the form that the lexer needs: no byte order mark, plain spaces, and \n for
 * every kind of line end. Fails if it holds a NUL.
 */
bool lexer_normalize(struct buf *clean, const char *name, const char *text, size_t size,
                     struct error *error);
/* Tokens point into `text`, which ends at its NUL. */
void lexer_start(struct lexer *lexer, const char *name, const char *text);
bool lexer_next(struct lexer *lexer, struct token *token, struct error *error);
/* Keeps the rest of the line, from the '#' that was just read, as a comment. */
void lexer_read_hash_comment(struct lexer *lexer, const struct token *hash);
void lexer_free(struct lexer *lexer);

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_word_character(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_';
}

static inline size_t word_length(const char *text)
{
    size_t length = 0;

    while (is_word_character(text[length]))
        length++;
    return length;
}

static inline bool token_is(const struct token *token, const char *text)
{
    return token->length == strlen(text) && !memcmp(token->text, text, token->length);
}

/* Whether the text is one of `words`, each of which is followed by a space: "if elif ". */
bool is_one_of(const char *text, size_t length, const char *words);

static inline bool token_is_one_of(const struct token *token, const char *words)
{
    return is_one_of(token->text, token->length, words);
}
