#include "verify/tapset-parser.h"

#include <errno.h>
#include <stdio.h>

enum {
    MAX_DEPTH = 256
};

bool script_is_at(const struct script_parser *parser, const char *text)
{
    return script_token_is(parser->next, text);
}

static bool advance_if(struct script_parser *parser, bool is_found)
{
    parser->next += is_found;
    return is_found;
}

bool script_accept(struct script_parser *parser, const char *text)
{
    return advance_if(parser, script_is_at(parser, text));
}

bool script_accept_any(struct script_parser *parser, const char *list)
{
    return advance_if(parser, script_token_is_any(parser->next, list));
}

bool script_accept_kind(struct script_parser *parser, enum script_token_kind kind)
{
    return advance_if(parser, parser->next->kind == kind);
}

bool script_unexpected(const struct script_parser *parser, const char *what)
{
    return script_expected(parser->error, parser->next, what);
}

bool script_expect(struct script_parser *parser, const char *text)
{
    char quoted[16];

    if (script_accept(parser, text))
        return true;
    snprintf(quoted, sizeof quoted, "'%s'", text);
    return script_unexpected(parser, quoted);
}

bool script_expect_name(struct script_parser *parser, const char *what)
{
    return script_accept_kind(parser, SCRIPT_NAME) || script_unexpected(parser, what);
}

bool script_parse_nested(struct script_parser *parser, bool (*parse)(struct script_parser *))
{
    if (parser->depth == MAX_DEPTH)
        return script_refuse(parser->error, parser->next,
                             "statements and expressions are nested deeper than the limit of 256");
    parser->depth++;

    bool ok = parse(parser);
    parser->depth--;
    return ok;
}

bool script_parse_number(struct script_parser *parser, int64_t *value)
{
    bool is_negative = script_accept(parser, "-");
    const struct script_token *token = parser->next;

    if (!script_accept_kind(parser, SCRIPT_NUMBER))
        return script_unexpected(parser, "a number");

    AUTO_FREE char *text = xstrndup(token->text, token->length);
    char *end;

    errno = 0;

    uint64_t magnitude = strtoull(text, &end, 0);
    if (*end)
        return script_fail(parser->error, token, "'%.*s' is not a number", SCRIPT_SHOWN(token));
    if (errno || (is_negative && magnitude > UINT64_C(1) << 63))
        return script_fail(parser->error, token, "this number does not fit in 64 bits");
    *value = (int64_t)(is_negative ? -magnitude : magnitude);
    return true;
}

bool script_parse_string(struct script_parser *parser, struct buf *value)
{
    if (parser->next->kind != SCRIPT_STRING)
        return script_unexpected(parser, "a string");
    for (; parser->next->kind == SCRIPT_STRING; parser->next++)
        if (value)
            script_string_put(value, parser->next);
    return true;
}

bool script_parse_literal(struct script_parser *parser, struct buf *value)
{
    int64_t number;

    if (parser->next->kind == SCRIPT_NUMBER || script_is_at(parser, "-"))
        return script_parse_number(parser, &number);
    if (parser->next->kind == SCRIPT_STRING)
        return script_parse_string(parser, value);
    return script_unexpected(parser, "a string or a number");
}
