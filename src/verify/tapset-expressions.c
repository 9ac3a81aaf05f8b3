/*
 * Since no tree is built, operators that differ only in precedence share a rule:
 *
 *     expression := ternary { ASSIGNMENT ternary }
 *     ternary    := logical { "?" expression ":" logical }
 *     logical    := membership { ("||" | "&&" | "|" | "^" | "&") membership }
 *     membership := (comparison | "[" keys "]") ["in" array]
 *     comparison := arithmetic ( ("=~" | "!~") string | { RELATION arithmetic } )
 *     arithmetic := unary { OPERATOR unary }
 *     unary      := { "+" | "-" | "!" | "~" } ( STEP access | access [STEP] )
 *     access     := ["&"] value { "->" member | "[" expression "]" } ["$"]
 */
#include "verify/tapset-expressions.h"

#include "verify/tapset-builtins.h"

/* One or more of `parse`, with any of the operators between them. */
static bool parse_series(struct script_parser *parser, bool (*parse)(struct script_parser *),
                         const char *operators)
{
    do {
        if (!parse(parser))
            return false;
    } while (script_accept_any(parser, operators));
    return true;
}

static bool end_arguments(struct script_parser *parser)
{
    return script_accept(parser, ")") || script_unexpected(parser, "',' or ')'");
}

static bool skip_argument(struct script_parser *parser)
{
    parser->next = script_argument_end(parser->next, parser->end);
    return true;
}

/* `letter` is from struct builtin's `arguments`. */
static bool parse_builtin_argument(struct script_parser *parser, char letter)
{
    const struct script_token *start = parser->next;
    AUTO_BUF text = {0};
    int64_t number;

    switch (letter) {
    case 'e':
        return script_parse_expression(parser);
    case 'n':
        return script_parse_number(parser, &number);
    case 'i':
        return script_expect_name(parser, "the name of a variable");
    case 't':
        return skip_argument(parser);
    case '*':
        return parse_series(parser, skip_argument, ",");
    default:
        if (!script_parse_string(parser, &text))
            return false;
        return letter == 's' || text.length > 0 ||
               script_fail(parser->error, start, "this string must not be empty");
    }
}

static bool parse_builtin(struct script_parser *parser, const struct builtin *builtin)
{
    bool is_optional = false;

    parser->next++;
    if (!*builtin->arguments)
        return true;
    for (const char *letter = builtin->arguments; *letter; letter++) {
        if (*letter == '?') {
            is_optional = true;
            continue;
        }
        if (is_optional && !script_is_at(parser, ","))
            break;
        if (!script_expect(parser, letter == builtin->arguments ? "(" : ",") ||
            !parse_builtin_argument(parser, *letter))
            return false;
        /* stap ignores anything else that follows an argument of a statistic. */
        while (builtin->kind == BUILTIN_STATISTIC && parser->next < parser->end &&
               !script_token_is_any(parser->next, ", )"))
            parser->next++;
    }
    return script_expect(parser, ")");
}

static bool is_at_builtin(const struct script_parser *parser, enum builtin_kind kind)
{
    const struct builtin *builtin = builtin_find(parser->next);

    return builtin && builtin->kind == kind;
}

bool script_parse_unknown(struct script_parser *parser)
{
    parser->next++;
    if (!script_accept(parser, "("))
        return true;
    return parse_series(parser, skip_argument, ",") && end_arguments(parser);
}

bool script_parse_array(struct script_parser *parser)
{
    if (is_at_builtin(parser, BUILTIN_HISTOGRAM))
        return parse_builtin(parser, builtin_find(parser->next));
    return script_accept_kind(parser, SCRIPT_AT_WORD) ||
           script_expect_name(parser, "the name of an array");
}

static bool parse_index(struct script_parser *parser)
{
    return script_accept(parser, "*") || script_parse_expression(parser);
}

bool script_parse_indexes(struct script_parser *parser)
{
    return parse_series(parser, parse_index, ",") &&
           (script_accept(parser, "]") || script_unexpected(parser, "',' or ']'"));
}

/* What follows the first argument of a call. */
static bool parse_more_arguments(struct script_parser *parser)
{
    while (script_accept(parser, ","))
        if (!script_parse_expression(parser))
            return false;
    return end_arguments(parser);
}

static bool parse_format(struct script_parser *parser)
{
    const struct script_token *start = parser->next;
    AUTO_BUF format = {0};

    if (!script_parse_string(parser, &format))
        return false;

    const char *bad = builtin_bad_conversion(buf_text(&format));
    if (!bad)
        return true;

    size_t length = 1 + strspn(bad + 1, "0123456789+-#.*lhzjt");
    length += bad[length] > ' ' && bad[length] <= '~';
    return script_fail(parser->error, start, "SystemTap's formats have no conversion '%.*s'",
                       (int)length, bad);
}

/* A whole histogram is printed alone. One of its buckets may have other values after it. */
static bool parse_printed_histogram(struct script_parser *parser)
{
    if (!script_parse_array(parser))
        return false;
    if (!script_accept(parser, "["))
        return script_expect(parser, ")");
    return script_parse_expression(parser) && script_expect(parser, "]") &&
           parse_more_arguments(parser);
}

/* A delimiter and at least two values. Before each of those two, stap takes a ')' for a comma. */
static bool parse_delimited(struct script_parser *parser)
{
    const struct script_token *early_end = NULL;
    bool ok = script_parse_string(parser, NULL);

    for (int i = 0; ok && i < 2; i++) {
        if (!early_end && script_is_at(parser, ")"))
            early_end = parser->next;
        ok = (script_accept(parser, ")") || script_expect(parser, ",")) &&
             script_parse_expression(parser);
    }
    if (ok && parse_more_arguments(parser))
        return true;
    if (early_end)
        script_expected(parser->error, early_end, "two values after the delimiter");
    return false;
}

static bool parse_print(struct script_parser *parser, enum print_kind kind)
{
    if (!script_expect(parser, "("))
        return false;
    if (kind == PRINT_FORMATTED)
        return parse_format(parser) && parse_more_arguments(parser);
    if (kind == PRINT_DELIMITED)
        return parse_delimited(parser);
    if (kind != PRINT_CHARACTER && is_at_builtin(parser, BUILTIN_HISTOGRAM))
        return parse_printed_histogram(parser);
    if (kind == PRINT_LINE && script_accept(parser, ")"))
        return true;
    return script_parse_expression(parser) && parse_more_arguments(parser);
}

/* A variable, an element of an array, or a call. */
static bool parse_named_value(struct script_parser *parser)
{
    const struct script_token *name = parser->next++;
    enum print_kind print_kind = builtin_print_kind(name);

    if (*name->text == '$')
        return true;
    if (print_kind != PRINT_NONE)
        return parse_print(parser, print_kind);
    if (script_accept(parser, "["))
        return script_parse_indexes(parser);
    if (!script_accept(parser, "(") || script_accept(parser, ")"))
        return true;
    return script_parse_expression(parser) && parse_more_arguments(parser);
}

static bool parse_value(struct script_parser *parser)
{
    const struct builtin *builtin = builtin_find(parser->next);
    enum script_token_kind kind = parser->next->kind;

    if (kind == SCRIPT_NAME)
        return parse_named_value(parser);
    if (builtin && builtin->kind == BUILTIN_HISTOGRAM)
        return parse_builtin(parser, builtin) && script_expect(parser, "[") &&
               script_parse_indexes(parser);
    if (builtin)
        return parse_builtin(parser, builtin);
    if (builtin_is_unknown(parser->next))
        return script_parse_unknown(parser);
    if (script_accept(parser, "("))
        return script_parse_expression(parser) && script_expect(parser, ")");
    if (kind == SCRIPT_STRING || kind == SCRIPT_NUMBER || script_is_at(parser, "-"))
        return script_parse_literal(parser, NULL);
    return script_accept_kind(parser, SCRIPT_EMBEDDED) || script_unexpected(parser, "a value");
}

static bool ends_in_dollar(const struct script_token *token)
{
    return token->text[token->length - 1] == '$';
}

static bool is_only_dollars(const struct script_token *token)
{
    unsigned count = 0;

    while (count < token->length && token->text[count] == '$')
        count++;
    return token->kind == SCRIPT_NAME && count == token->length;
}

/* A "$" at the end of a $variable or a member asks for it to be pretty-printed. */
static bool parse_members(struct script_parser *parser, const struct script_token *value)
{
    bool is_pretty = value->kind == SCRIPT_NAME && *value->text == '$' && ends_in_dollar(value) &&
                     !is_only_dollars(value);

    while (!is_pretty) {
        if (script_accept(parser, "->")) {
            if (!script_accept_kind(parser, SCRIPT_KEYWORD) &&
                !script_expect_name(parser, "the name of a member"))
                return false;
            is_pretty = ends_in_dollar(parser->next - 1);
        } else if (script_accept(parser, "[")) {
            if (!script_parse_expression(parser) || !script_expect(parser, "]"))
                return false;
        } else if (is_only_dollars(parser->next)) {
            parser->next++;
            is_pretty = true;
        } else {
            return true;
        }
    }
    if (script_token_is_any(parser->next, "-> ["))
        return script_fail(parser->error, parser->next,
                           "'%.*s' cannot follow a value that is pretty-printed",
                           SCRIPT_SHOWN(parser->next));
    return true;
}

/* Whether the value that was just read, from `start`, is only an address in parentheses. */
static bool is_address(const struct script_parser *parser, const struct script_token *start)
{
    const struct script_token *end = parser->next;

    for (; script_token_is(start, "("); start++)
        end--;
    return start == parser->address_start && end == parser->address_end;
}

static bool parse_access(struct script_parser *parser)
{
    const struct script_token *start = parser->next;
    bool takes_address = script_accept(parser, "&");
    const struct script_token *value = parser->next;

    if (!parse_value(parser))
        return false;
    if (takes_address && is_address(parser, value))
        return script_fail(parser->error, start, "this takes the address of an address");
    if (!parse_members(parser, value))
        return false;
    if (takes_address) {
        parser->address_start = start;
        parser->address_end = parser->next;
    }
    return true;
}

static bool parse_unary(struct script_parser *parser)
{
    while (script_accept_any(parser, "+ - ! ~"))
        continue;

    bool has_prefix = script_accept_any(parser, "++ --");
    if (!parse_access(parser))
        return false;
    if (!has_prefix)
        script_accept_any(parser, "++ --");
    return true;
}

static bool parse_arithmetic(struct script_parser *parser)
{
    return parse_series(parser, parse_unary, "* / % + - . << >> >>>");
}

static bool parse_comparison(struct script_parser *parser)
{
    static const char relations[] = "== != < <= > >=";

    if (!parse_arithmetic(parser))
        return false;
    if (script_accept_any(parser, "=~ !~"))
        return script_parse_string(parser, NULL);
    return !script_accept_any(parser, relations) ||
           parse_series(parser, parse_arithmetic, relations);
}

static bool parse_membership(struct script_parser *parser)
{
    size_t key_count = 0;

    if (script_accept(parser, "[")) {
        do {
            if (!script_accept(parser, "*") && !parse_comparison(parser))
                return false;
            key_count++;
        } while (script_accept(parser, ","));
        if (!script_accept(parser, "]"))
            return script_unexpected(parser, "',' or ']'");
    } else if (!parse_comparison(parser)) {
        return false;
    }
    if (script_accept(parser, "in"))
        return script_parse_array(parser);
    return key_count <= 1 || script_unexpected(parser, "'in' after a list of keys");
}

static bool parse_ternary(struct script_parser *parser)
{
    while (parse_series(parser, parse_membership, "|| && | ^ &")) {
        if (!script_accept(parser, "?"))
            return true;
        if (!script_parse_expression(parser) || !script_expect(parser, ":"))
            return false;
    }
    return false;
}

static bool parse_assignments(struct script_parser *parser)
{
    return parse_series(parser, parse_ternary, "= <<< += -= *= /= %= <<= >>= &= ^= |= .=");
}

bool script_parse_expression(struct script_parser *parser)
{
    return script_parse_nested(parser, parse_assignments);
}
