/*
 *     head   := { point ("=" | "+=") } points
 *     points := point { "," point }
 *     point  := part { "." part } ["?" | "!"] ["if" "(" expression ")"]
 *     part   := name ["(" literal ")"] | "{" points "}"
 */
#include "verify/tapset-points.h"

#include "verify/tapset-builtins.h"
#include "verify/tapset-expressions.h"
#include "verify/tapset-statements.h"

enum {
    MAX_ALTERNATIVES = 1024,
    MAX_BRACE_DEPTH = 16,
    MAX_POINTS = 1 << 20,
    MAX_NAME_LENGTH = 1024,
};

/* Braces make several points of one, which grow together. */
struct alternatives {
    point_list points;
    bool any_is_optional, any_has_condition;
};

static bool refuse(const struct point_parser *parser)
{
    return script_refuse(parser->script->error, parser->script->next,
                         "probe points are longer, deeper or more than the limit");
}

static bool spend(struct point_parser *parser, size_t points)
{
    parser->point_count += points;
    return (parser->point_count <= MAX_POINTS && points <= MAX_ALTERNATIVES) || refuse(parser);
}

static const char *token_text(const struct point_parser *parser, const struct script_token *token)
{
    return arena_strndup(parser->arena, token->text, token->length);
}

/* *value stays NULL for a number. */
static bool parse_parameter(struct point_parser *parser, const char **value,
                            const char **unknown_macro)
{
    struct script_parser *script = parser->script;
    const struct script_token *token = script->next;
    bool is_string = token->kind == SCRIPT_STRING;
    AUTO_BUF text = {0};

    while (token->kind == SCRIPT_STRING)
        token++;
    if (builtin_is_unknown(token)) {
        *unknown_macro = token_text(parser, token);
        script->next = script_argument_end(token, script->end);
    } else if (!script_parse_literal(script, &text)) {
        return false;
    }
    if (is_string)
        *value = arena_strdup(parser->arena, buf_text(&text));
    return script_expect(script, ")");
}

static bool is_piece_of_name(const struct script_token *token)
{
    return token->kind == SCRIPT_NAME || token->kind == SCRIPT_KEYWORD ||
           script_token_is(token, "*");
}

/* Words and wildcards with no space between them make one name. */
static bool parse_name(struct script_parser *script, struct buf *name)
{
    if (!is_piece_of_name(script->next))
        return script_unexpected(script, "a probe point");
    do {
        buf_append(name, script->next->text, script->next->length);
        script->next++;
    } while (is_piece_of_name(script->next) && !script->next->follows_space);
    return true;
}

static bool add_part(struct point_parser *parser, struct point *point, const char *name,
                     const char *value)
{
    if (!*point->name && !point->is_process && !strcmp(name, "process")) {
        point->is_process = true;
        point->process = value;
    } else if (value && !strcmp(name, "library")) {
        point->library = value;
    } else if (value && !strcmp(name, "provider")) {
        point->provider = value;
    } else if (value && !strcmp(name, "mark")) {
        point->mark = value;
    } else if (!point->is_process) {
        if (strlen(point->name) + strlen(name) > MAX_NAME_LENGTH)
            return refuse(parser);
        point->name =
            arena_printf(parser->arena, "%s%s%s", point->name, *point->name ? "." : "", name);
    }
    return true;
}

static bool parse_named_part(struct point_parser *parser, point_list *points)
{
    struct script_parser *script = parser->script;
    const char *value = NULL, *unknown_macro = NULL;
    AUTO_BUF name = {0};

    if (builtin_is_unknown(script->next)) {
        unknown_macro = token_text(parser, script->next);
        buf_puts(&name, unknown_macro);
        if (!script_parse_unknown(script))
            return false;
    } else if (!parse_name(script, &name)) {
        return false;
    }
    if (script_accept(script, "(") && !parse_parameter(parser, &value, &unknown_macro))
        return false;
    if (!spend(parser, points->count))
        return false;
    VEC_EACH (point, points) {
        if (unknown_macro)
            point->unknown_macro = unknown_macro;
        if (!add_part(parser, point, buf_text(&name), value))
            return false;
    }
    return true;
}

static void append_points(point_list *to, const point_list *from)
{
    VEC_EACH (point, from)
        VEC_PUSH(to, *point);
}

static bool parse_point(struct point_parser *parser, struct alternatives *all, unsigned depth);

/* Each of the points so far goes on in each of the ways in the braces. */
static bool parse_braces(struct point_parser *parser, struct alternatives *all, unsigned depth)
{
    if (depth == MAX_BRACE_DEPTH)
        return refuse(parser);

    point_list prefixes = all->points;
    bool ok;

    all->points = (point_list){0};
    do {
        struct alternatives branch = {0};

        append_points(&branch.points, &prefixes);
        ok = parse_point(parser, &branch, depth + 1) &&
             spend(parser, all->points.count + branch.points.count);
        append_points(&all->points, &branch.points);
        all->any_is_optional |= branch.any_is_optional;
        all->any_has_condition |= branch.any_has_condition;
        VEC_FREE(&branch.points);
    } while (ok && script_accept(parser->script, ","));
    VEC_FREE(&prefixes);
    return ok &&
           (script_accept(parser->script, "}") || script_unexpected(parser->script, "',' or '}'"));
}

static bool parse_suffixes(struct script_parser *script, struct alternatives *all)
{
    const struct script_token *mark = script->next;

    if (script_accept_any(script, "? !")) {
        if (all->any_is_optional)
            return script_fail(script->error, mark, "this point already has a '?' or '!'");
        all->any_is_optional = true;
        VEC_EACH (point, &all->points) {
            point->is_optional = true;
            point->is_sufficient = script_token_is(mark, "!");
        }
    }
    if (!script_accept(script, "if"))
        return true;
    if (all->any_has_condition)
        return script_fail(script->error, script->next - 1, "this point already has a condition");
    all->any_has_condition = true;
    return script_parse_condition(script);
}

static bool parse_point(struct point_parser *parser, struct alternatives *all, unsigned depth)
{
    struct script_parser *script = parser->script;

    do {
        if (all->any_is_optional || all->any_has_condition)
            return script_fail(script->error, script->next - 1,
                               "a point cannot go on after '?', '!' or a condition");

        bool ok = script_accept(script, "{") ? parse_braces(parser, all, depth)
                                             : parse_named_part(parser, &all->points);
        if (!ok)
            return false;
    } while (script_accept(script, "."));
    return parse_suffixes(script, all);
}

static bool parse_points(struct point_parser *parser, point_list *points)
{
    bool ok;

    do {
        const struct script_token *start = parser->script->next;
        struct alternatives all = {0};

        VEC_PUSH(&all.points, (struct point){"", .line = start->line, .column = start->column});
        ok = parse_point(parser, &all, 0);
        if (ok)
            append_points(points, &all.points);
        VEC_FREE(&all.points);
    } while (ok && script_accept(parser->script, ","));
    return ok;
}

bool script_parse_probe_head(struct point_parser *parser, struct tapset_probe *probe)
{
    struct script_parser *script = parser->script;

    while (parse_points(parser, &probe->points)) {
        const struct script_token *sign = script->next;

        if (!script_accept_any(script, "= +="))
            return script_is_at(script, "{") || script_unexpected(script, "'{', ',' or '='");
        if (probe->points.count > 1)
            return script_fail(script->error, sign,
                               "an alias has one name before each '='; write 'a = b = POINT'");
        if (probe->points.items[0].is_optional)
            return script_fail(script->error, sign, "an alias's name cannot have a '?' or '!'");
        VEC_PUSH(&probe->names, probe->points.items[0].name);
        probe->points.count = 0;
    }
    return false;
}
