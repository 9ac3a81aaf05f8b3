/*
 * What all parts of the parser of SystemTap's language share: the place in the preprocessed
 * tokens, and literals. No tree is built.
 *
 * A function that returns false has set the error, unless it only asks a question.
 */
#pragma once

#include <stdint.h>

#include "verify/tapset-lexer.h"

struct script_parser {
    const struct script_token *next, *end; /* `end` is the SCRIPT_END */
    struct script_error *error;
    unsigned depth;
    bool is_in_function;
    /* The tokens of the last "&VALUE", from its first up to the one after it. */
    const struct script_token *address_start, *address_end;
};

bool script_is_at(const struct script_parser *parser, const char *text);
/* These move past the next token if it is the one given, or one of a list, and say if it was. */
bool script_accept(struct script_parser *parser, const char *text);
bool script_accept_any(struct script_parser *parser, const char *list);
bool script_accept_kind(struct script_parser *parser, enum script_token_kind kind);

bool script_expect(struct script_parser *parser, const char *text);
/* `what` describes the name in a message. */
bool script_expect_name(struct script_parser *parser, const char *what);
/* Fails at the next token, with "expected WHAT". */
bool script_unexpected(const struct script_parser *parser, const char *what);

/* Calls `parse` one level deeper, unless that is over the limit. */
bool script_parse_nested(struct script_parser *parser, bool (*parse)(struct script_parser *));

/* With an optional minus sign. */
bool script_parse_number(struct script_parser *parser, int64_t *value);
/* Adjacent strings are joined, and appended to `value` unless that is NULL. */
bool script_parse_string(struct script_parser *parser, struct buf *value);
/* A string, as above, or a number. */
bool script_parse_literal(struct script_parser *parser, struct buf *value);
