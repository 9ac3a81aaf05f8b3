/* A lexer for the part of TSDL, the language of CTF metadata, that our traces use. */
#pragma once

#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"

enum tsdl_kind {
    TSDL_END,
    TSDL_WORD,
    TSDL_NUMBER,
    TSDL_STRING,
    TSDL_MARK, /* any other byte */
};

struct tsdl_lexer {
    const char *file;
    const char *start; /* of the text, which ends at its first NUL */
    /* The current token. */
    enum tsdl_kind kind;
    const char *token;
    size_t length;
};

void tsdl_start(struct tsdl_lexer *lexer, const char *file, const char *text);
/* Sets the error, with the line and column of the current token, and returns false. */
PRINTF_LIKE(3)
bool tsdl_fail(const struct tsdl_lexer *lexer, struct error *error, const char *format, ...);

/*
 * If the next tokens are those of `text`, steps over them. Otherwise stays put and returns false.
 */
bool tsdl_accept(struct tsdl_lexer *lexer, const char *text);
/*
 * These step over the tokens of `text`, or one number, string or word. If it is not next, they
 * fail.
 */
bool tsdl_expect(struct tsdl_lexer *lexer, const char *text, struct error *error);
bool tsdl_number(struct tsdl_lexer *lexer, uint64_t *number, struct error *error);
bool tsdl_string(struct tsdl_lexer *lexer, struct arena *arena, const char **text,
                 struct error *error);
bool tsdl_word(struct tsdl_lexer *lexer, struct arena *arena, const char **word,
               struct error *error);

bool tsdl_is_identifier(const char *text);
/* Appends the text as a string literal, with quotes and escapes. */
void tsdl_put_string(struct buf *out, const char *text);
