/*
 *     function := name [type] "(" [name [type] { "," name [type] } [","]] ")" [":" priority] body
 *     type     := ":" ("string" | "long")
 *     globals  := global { "," global } [";"]
 *     global   := name ["%"] ["[" size "]" | "=" literal]
 */
#include "verify/tapset-declarations.h"

#include <limits.h>

#include "verify/tapset-statements.h"

/* `noun` says what the name is of. */
static bool parse_new_name(struct script_parser *parser, struct map *declared, const char *noun)
{
    const struct script_token *name = parser->next;

    if (!script_accept_kind(parser, SCRIPT_NAME)) {
        AUTO_FREE char *what = xasprintf("the name of a %s", noun);

        return script_unexpected(parser, what);
    }

    void **slot = map_slot(declared, name->text, name->length);
    if (*slot)
        return script_fail(parser->error, name, "the %s '%.*s' is already declared", noun,
                           SCRIPT_SHOWN(name));
    *slot = declared;
    return true;
}

static bool parse_type(struct script_parser *parser)
{
    return !script_accept(parser, ":") || script_accept_any(parser, "string long") ||
           script_unexpected(parser, "'string' or 'long'");
}

static bool parse_parameters(struct script_parser *parser, struct map *declared)
{
    if (!script_expect(parser, "("))
        return false;
    while (!script_accept(parser, ")")) {
        if (!parse_new_name(parser, declared, "parameter") || !parse_type(parser))
            return false;
        if (!script_accept(parser, ",") && !script_is_at(parser, ")"))
            return script_unexpected(parser, "',' or ')'");
    }
    return true;
}

static bool parse_positive(struct script_parser *parser, int64_t most, const char *subject)
{
    const struct script_token *start = parser->next;
    int64_t value;

    if (!script_parse_number(parser, &value))
        return false;
    if (value < 1 || value > most)
        return script_fail(parser->error, start, "%s must be from 1 to %lld", subject,
                           (long long)most);
    return true;
}

bool script_parse_function(struct script_parser *parser)
{
    if (!script_accept_any(parser, "string long") &&
        !script_expect_name(parser, "the name of a function"))
        return false;

    struct map parameters = {0};
    bool ok = parse_type(parser) && parse_parameters(parser, &parameters);

    map_free(&parameters);
    if (!ok || (script_accept(parser, ":") && !parse_positive(parser, INT64_MAX, "a priority")))
        return false;
    parser->is_in_function = true;
    ok = script_accept_kind(parser, SCRIPT_EMBEDDED) || script_parse_block(parser);
    parser->is_in_function = false;
    return ok;
}

static bool parse_global(struct script_parser *parser, struct map *declared)
{
    if (!parse_new_name(parser, declared, "global"))
        return false;
    script_accept(parser, "%");
    if (!script_accept(parser, "["))
        return !script_accept(parser, "=") || script_parse_literal(parser, NULL);
    if (!parse_positive(parser, INT_MAX, "the size of an array") || !script_expect(parser, "]"))
        return false;
    if (script_is_at(parser, "="))
        return script_fail(parser->error, parser->next, "an array cannot have an initial value");
    return true;
}

bool script_parse_globals(struct script_parser *parser, struct map *declared)
{
    do {
        if (!parse_global(parser, declared))
            return false;
    } while (script_accept(parser, ","));
    if (parser->next->kind == SCRIPT_NAME)
        return script_unexpected(parser, "',' between two globals");
    script_accept(parser, ";");
    return true;
}
