/* The tokens of SystemTap's language. */
#pragma once

#include <stdbool.h>

#include "base/buf.h"
#include "base/vec.h"

enum script_token_kind {
    SCRIPT_END,
    SCRIPT_NAME, /* it may start or end with $ */
    SCRIPT_KEYWORD,
    SCRIPT_NUMBER,   /* a digit and any letters or digits, so not always a valid one */
    SCRIPT_STRING,   /* without its quotes */
    SCRIPT_EMBEDDED, /* %{ ... %} */
    SCRIPT_OPERATOR,
    SCRIPT_AT_WORD,  /* @name: a macro, a macro's parameter, or an operator such as @cast */
    SCRIPT_ARGUMENT, /* $1 or @1, which stap replaces with a word of its command line */
    /* Text that is no token. It is an error unless the preprocessor drops it. */
    SCRIPT_JUNK,
};

/* Its text lies in the script. */
struct script_token {
    const char *text;
    unsigned length;
    enum script_token_kind kind;
    unsigned line, column;
    bool follows_space; /* or a comment */
};

typedef VEC(struct script_token) script_tokens;

/* The tokens end with a SCRIPT_END. */
void script_tokenize(const char *text, size_t size, script_tokens *tokens);

/* Whether it is this word or operator. */
bool script_token_is(const struct script_token *token, const char *text);
/* Whether it is one of the words or operators in a list that spaces separate. */
bool script_token_is_any(const struct script_token *token, const char *list);
/* Returns N for the word $argN, or -1 for any other token. */
int script_argument_number(const struct script_token *token);
/* A macro's argument ends at a comma or ')' that is outside brackets, or else at `end`. */
const struct script_token *script_argument_end(const struct script_token *token,
                                               const struct script_token *end);
/* Appends a string's value. As in stap, C's escape sequences keep their backslash. */
void script_string_put(struct buf *value, const struct script_token *token);

struct script_error {
    char message[200];
    unsigned line, column;
    bool is_limit; /* the script may be valid, but is too much for us */
};

/* These three set the error at the token, and return false. */
PRINTF_LIKE(3)
bool script_fail(struct script_error *error, const struct script_token *token, const char *format,
                 ...);
/* The message is "expected WHAT, but found ...". */
bool script_expected(struct script_error *error, const struct script_token *token,
                     const char *what);
/* For a script that is over a limit. */
bool script_refuse(struct script_error *error, const struct script_token *token,
                   const char *message);

/* The arguments for "%.*s" that show a word or operator in a message. */
#define SCRIPT_SHOWN(token) (int)((token)->length < 60 ? (token)->length : 60), (token)->text
