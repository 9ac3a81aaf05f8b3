/* The tokens of SystemTap's language. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

enum script_token_kind {
    SCRIPT_END,
    SCRIPT_WORD,     /* a name, keyword or number; it may start with $ or @ */
    SCRIPT_STRING,   /* without its quotes */
    SCRIPT_EMBEDDED, /* %{ ... %} */
    SCRIPT_OPERATOR,
};

/* Its text lies in the script. */
struct script_token {
    const char *text;
    unsigned length;
    enum script_token_kind kind;
    unsigned line, column;
};

typedef VEC(struct script_token) script_tokens;

struct script_error {
    const char *message; /* static */
    unsigned line, column;
    bool is_limit; /* the script may be valid, but is too much for us */
};

/* Even after a failure, the tokens end with a SCRIPT_END. */
bool script_tokenize(const char *text, size_t size, script_tokens *tokens,
                     struct script_error *error);

/* Whether it is this word or operator. */
bool script_token_is(const struct script_token *token, const char *text);
/* Returns false. */
bool script_fail(struct script_error *error, const struct script_token *token, const char *message);
