/*
 *     statement := ";" | block | "try" block "catch" ["(" name ")"] block
 *                | "if" condition statement ["else" statement]
 *                | ("while" condition | "for" "(" ... ")" | "foreach" "(" ... ")") statement
 *                | simple [";"]
 *     simple    := "break" | "continue" | "next" | "return" [expression] | ["delete"] expression
 */
#include "verify/tapset-statements.h"

#include "verify/tapset-expressions.h"

static bool parse_statement(struct script_parser *parser);

static bool parse_inner_statement(struct script_parser *parser)
{
    return script_parse_nested(parser, parse_statement);
}

bool script_parse_block(struct script_parser *parser)
{
    const struct script_token *open = parser->next;

    if (!script_expect(parser, "{"))
        return false;
    while (!script_accept(parser, "}")) {
        /* A declaration here means that a brace is missing, far more often than not. */
        if (parser->next == parser->end ||
            script_token_is_any(parser->next, "probe function global private")) {
            AUTO_FREE char *what = xasprintf("'}' to close the '{' on line %u", open->line);

            return script_unexpected(parser, what);
        }
        if (!parse_inner_statement(parser))
            return false;
    }
    return true;
}

bool script_parse_condition(struct script_parser *parser)
{
    return script_expect(parser, "(") && script_parse_expression(parser) &&
           script_expect(parser, ")");
}

static bool parse_try(struct script_parser *parser)
{
    if (!script_parse_block(parser) || !script_expect(parser, "catch"))
        return false;
    if (script_accept(parser, "(") &&
        !(script_expect_name(parser, "the name of a variable") && script_expect(parser, ")")))
        return false;
    return script_parse_block(parser);
}

/* A chain of "else if" is a loop here, so that its length does not count as nesting. */
static bool parse_if(struct script_parser *parser)
{
    do {
        if (!script_parse_condition(parser) || !parse_inner_statement(parser))
            return false;
        if (!script_accept(parser, "else"))
            return true;
    } while (script_accept(parser, "if"));
    return parse_inner_statement(parser);
}

/* An optional expression, and the token that ends it. */
static bool parse_for_clause(struct script_parser *parser, const char *end)
{
    return script_accept(parser, end) ||
           (script_parse_expression(parser) && script_expect(parser, end));
}

static bool parse_for_head(struct script_parser *parser)
{
    return script_expect(parser, "(") && parse_for_clause(parser, ";") &&
           parse_for_clause(parser, ";") && parse_for_clause(parser, ")");
}

/* An optional + or -, of which a foreach may have one. */
static bool parse_sort_order(struct script_parser *parser, bool *is_sorted)
{
    if (!script_accept_any(parser, "+ -"))
        return true;
    if (*is_sorted)
        return script_fail(parser->error, parser->next - 1, "this foreach is already sorted");
    *is_sorted = true;
    return true;
}

static bool parse_foreach_variable(struct script_parser *parser, bool *is_sorted)
{
    return script_expect_name(parser, "the name of a variable") &&
           parse_sort_order(parser, is_sorted);
}

/* [value "="] (key | "[" key { "," key } "]") */
static bool parse_foreach_variables(struct script_parser *parser, bool *is_sorted)
{
    if (!script_is_at(parser, "[")) {
        if (!parse_foreach_variable(parser, is_sorted))
            return false;
        if (!script_accept(parser, "="))
            return true;
    }
    if (!script_accept(parser, "["))
        return parse_foreach_variable(parser, is_sorted);
    do {
        if (!parse_foreach_variable(parser, is_sorted))
            return false;
    } while (script_accept(parser, ","));
    return script_accept(parser, "]") || script_unexpected(parser, "',' or ']'");
}

/* "(" variables "in" array ["[" indexes "]"] [[STATISTIC] ("+" | "-")] ["limit" expression] ")" */
static bool parse_foreach_head(struct script_parser *parser)
{
    bool is_sorted = false;

    if (!script_expect(parser, "(") || !parse_foreach_variables(parser, &is_sorted))
        return false;
    if (!script_expect(parser, "in") || !script_parse_array(parser))
        return false;
    if (script_accept(parser, "[") && !script_parse_indexes(parser))
        return false;
    if (script_accept_any(parser, "@avg @count @max @min @sum @variance") &&
        !script_token_is_any(parser->next, "+ -"))
        return script_unexpected(parser, "'+' or '-'");
    if (!parse_sort_order(parser, &is_sorted))
        return false;
    if (script_accept(parser, "limit") && !script_parse_expression(parser))
        return false;
    return script_expect(parser, ")");
}

static bool parse_simple_statement(struct script_parser *parser)
{
    if (script_accept_any(parser, "break continue next"))
        return true;
    if (script_accept(parser, "return")) {
        if (!parser->is_in_function)
            return script_fail(parser->error, parser->next - 1,
                               "'return' is only for functions; a probe ends with 'next'");
        return script_token_is_any(parser->next, "; }") || script_parse_expression(parser);
    }
    if (!script_accept(parser, "delete") && parser->next->kind == SCRIPT_KEYWORD)
        return script_unexpected(parser, "a statement");
    return script_parse_expression(parser);
}

static bool parse_statement(struct script_parser *parser)
{
    if (script_accept(parser, ";"))
        return true;
    if (script_is_at(parser, "{"))
        return script_parse_block(parser);
    if (script_accept(parser, "try"))
        return parse_try(parser);
    if (script_accept(parser, "if"))
        return parse_if(parser);
    if (script_accept(parser, "while"))
        return script_parse_condition(parser) && parse_inner_statement(parser);
    if (script_accept(parser, "for"))
        return parse_for_head(parser) && parse_inner_statement(parser);
    if (script_accept(parser, "foreach"))
        return parse_foreach_head(parser) && parse_inner_statement(parser);
    if (!parse_simple_statement(parser))
        return false;
    script_accept(parser, ";");
    return true;
}
