/*
 *     script := { "probe" [points ("=" | "+=")] points block | a function, global or embedded code
 * } points := point ["?" | "!"] ["if" "(" ... ")"] { "," points } point  := part { "." part } part
 * := name ["(" literal ")"] | "{" point { "," point } "}"
 *
 * Of a block, only its nesting and its uses of $argN are read.
 */
#include "verify/tapset.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/buf.h"

enum {
    MAX_ALTERNATIVES = 1024,
    MAX_BRACE_DEPTH = 16,
    MAX_POINTS = 1 << 20,
    MAX_NAME_LENGTH = 1024,
};

struct parser {
    const struct script_token *next;
    struct arena *arena;
    struct script_error *error;
    size_t point_count;
};

static bool is_at(const struct parser *parser, const char *text)
{
    return script_token_is(parser->next, text);
}

static bool accept(struct parser *parser, const char *text)
{
    bool found = is_at(parser, text);

    parser->next += found;
    return found;
}

static bool fail(const struct parser *parser, const char *message)
{
    return script_fail(parser->error, parser->next, message);
}

static bool refuse(const struct parser *parser)
{
    fail(parser, "probe points are longer, deeper or more than the limit");
    parser->error->is_limit = true;
    return false;
}

static bool is_macro(const struct script_token *token)
{
    return token->kind == SCRIPT_WORD && strchr("@$", *token->text);
}

/* N for the word $argN, or 0. */
static unsigned argument_number(const struct script_token *token)
{
    unsigned number = 0, i = strlen("$arg");

    if (token->kind != SCRIPT_WORD || token->length <= i || memcmp(token->text, "$arg", i) != 0)
        return 0;
    for (; i < token->length && isdigit((unsigned char)token->text[i]) && number < 1000000; i++)
        number = 10 * number + (token->text[i] - '0');
    return i == token->length || token->text[i] == '$' ? number : 0;
}

/* Moves past a bracket and all up to its match. */
static bool skip_group(struct parser *parser, const char *open, const char *close)
{
    const struct script_token *start = parser->next;
    size_t depth = 0;

    if (!is_at(parser, open))
        return fail(parser, *open == '{' ? "expected '{'" : "expected '('");
    do {
        if (parser->next->kind == SCRIPT_END)
            return script_fail(parser->error, start, "this bracket is not closed");
        depth += is_at(parser, open);
        depth -= is_at(parser, close);
        parser->next++;
    } while (depth > 0);
    return true;
}

/* A test for $argN is taken to guard it and all later arguments, anywhere in the block. */
static bool parse_block(struct parser *parser, struct tapset_probe *probe)
{
    const struct script_token *start = parser->next;
    unsigned guarded = UINT_MAX;

    if (!skip_group(parser, "{", "}"))
        return false;
    for (const struct script_token *token = start + 2; token < parser->next; token++) {
        unsigned number = argument_number(token);

        if (number && number < guarded &&
            (script_token_is(token - 2, "@defined") ||
             script_token_is(token - 2, "@choose_defined")))
            guarded = number;
    }
    for (const struct script_token *token = start; token < parser->next; token++) {
        unsigned number = argument_number(token);

        if (number > probe->last_argument && number < guarded) {
            probe->last_argument = number;
            probe->argument_line = token->line;
            probe->argument_column = token->column;
        }
    }
    return true;
}

static const char *token_text(const struct parser *parser, const struct script_token *token)
{
    return arena_strndup(parser->arena, token->text, token->length);
}

/* Adjacent strings are joined. *value stays NULL for a number. */
static bool parse_parameter(struct parser *parser, const char **value, const char **unknown_macro)
{
    const struct script_token *token = parser->next + 1;
    AUTO_BUF text = {0};

    if (!skip_group(parser, "(", ")"))
        return false;

    bool is_string = token->kind == SCRIPT_STRING;
    for (; token < parser->next - 1; token++) {
        if (is_macro(token))
            *unknown_macro = token_text(parser, token);
        else if (is_string && token->kind != SCRIPT_STRING)
            return script_fail(parser->error, token, "expected ')'");
        for (size_t i = 0; is_string && i < token->length; i++) {
            i += token->text[i] == '\\' && i + 1 < token->length &&
                 strchr("\\\"", token->text[i + 1]);
            buf_putc(&text, token->text[i]);
        }
    }
    if (is_string)
        *value = arena_strdup(parser->arena, buf_text(&text));
    return true;
}

static bool parse_name(struct parser *parser, struct buf *name, const char **unknown_macro)
{
    bool after_word = false;

    while (is_at(parser, "*") || (parser->next->kind == SCRIPT_WORD && !after_word &&
                                  !(name->length && is_at(parser, "if")))) {
        after_word = parser->next->kind == SCRIPT_WORD;
        if (is_macro(parser->next))
            *unknown_macro = token_text(parser, parser->next);
        buf_append(name, parser->next->text, parser->next->length);
        parser->next++;
    }
    return name->length > 0 || fail(parser, "expected a probe point");
}

static bool add_part(struct parser *parser, struct point *point, const char *name,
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

static bool spend(struct parser *parser, size_t points)
{
    return ((parser->point_count += points) <= MAX_POINTS && points <= MAX_ALTERNATIVES) ||
           refuse(parser);
}

static bool parse_named_part(struct parser *parser, point_list *points)
{
    const char *value = NULL, *unknown_macro = NULL;
    AUTO_BUF name = {0};

    if (!parse_name(parser, &name, &unknown_macro) || !spend(parser, points->count) ||
        (is_at(parser, "(") && !parse_parameter(parser, &value, &unknown_macro)))
        return false;
    VEC_EACH (point, points) {
        if (unknown_macro)
            point->unknown_macro = unknown_macro;
        if (!add_part(parser, point, buf_text(&name), value))
            return false;
    }
    return true;
}

static bool parse_point(struct parser *parser, point_list *points, unsigned depth);

/* Each of the points so far goes on in each of the ways in the braces. */
static bool parse_alternatives(struct parser *parser, point_list *points, unsigned depth)
{
    point_list all = {0};
    bool ok = depth < MAX_BRACE_DEPTH || refuse(parser);

    for (bool more = ok; more; more = ok && accept(parser, ",")) {
        point_list branch = {0};

        VEC_EACH (point, points)
            VEC_PUSH(&branch, *point);
        ok = parse_point(parser, &branch, depth + 1) && spend(parser, all.count + branch.count);
        VEC_EACH (point, &branch)
            VEC_PUSH(&all, *point);
        VEC_FREE(&branch);
    }
    VEC_FREE(points);
    *points = all;
    return ok && (accept(parser, "}") || fail(parser, "expected ',' or '}'"));
}

static bool parse_point(struct parser *parser, point_list *points, unsigned depth)
{
    do {
        if (accept(parser, "{") ? !parse_alternatives(parser, points, depth)
                                : !parse_named_part(parser, points))
            return false;
    } while (accept(parser, "."));

    bool is_sufficient = accept(parser, "!"), is_optional = is_sufficient || accept(parser, "?");
    VEC_EACH (point, points) {
        point->is_optional |= is_optional;
        point->is_sufficient |= is_sufficient;
    }
    return !accept(parser, "if") || skip_group(parser, "(", ")");
}

static bool parse_points(struct parser *parser, point_list *all)
{
    bool ok;

    do {
        point_list points = {0};

        VEC_PUSH(&points,
                 (struct point){"", .line = parser->next->line, .column = parser->next->column});
        ok = parse_point(parser, &points, 0);
        VEC_EACH (point, &points)
            VEC_PUSH(all, *point);
        VEC_FREE(&points);
    } while (ok && accept(parser, ","));
    return ok;
}

static bool parse_probe(struct parser *parser, struct tapset_probe *probe)
{
    if (!parse_points(parser, &probe->points))
        return false;
    if (accept(parser, "=") || accept(parser, "+=")) {
        VEC_EACH (point, &probe->points)
            VEC_PUSH(&probe->names, point->name);
        probe->points.count = 0;
        if (!parse_points(parser, &probe->points))
            return false;
    }
    /* An alias may have an epilogue after its prologue. */
    return parse_block(parser, probe) && (!accept(parser, ",") || parse_block(parser, probe));
}

static bool starts_statement(const struct parser *parser)
{
    return parser->next->kind == SCRIPT_END || parser->next->kind == SCRIPT_EMBEDDED ||
           is_at(parser, "probe") || is_at(parser, "function") || is_at(parser, "global") ||
           is_at(parser, "private");
}

static bool skip_declaration(struct parser *parser)
{
    if (parser->next->kind == SCRIPT_EMBEDDED || is_at(parser, ";")) {
        parser->next++;
        return true;
    }
    if (!starts_statement(parser) && !is_macro(parser->next))
        return fail(parser, "expected 'probe', 'function' or 'global'");
    for (parser->next++; !starts_statement(parser); parser->next++) {
        if (is_at(parser, "{"))
            return skip_group(parser, "{", "}");
        if (is_at(parser, "}"))
            return fail(parser, "this bracket was not opened");
    }
    return true;
}

bool tapset_parse(struct tapset *tapset, const char *text, size_t size,
                  const struct macros *library, const char *arch, struct script_error *error)
{
    struct macros own = {0};
    script_tokens tokens = {0};
    struct script_error later;
    bool expanded = script_expand(text, size, &own, library, arch, &tokens, error), ok = true;
    struct parser parser = {tokens.items, &tapset->arena, .error = expanded ? error : &later};

    while (ok && parser.next->kind != SCRIPT_END) {
        if (accept(&parser, "probe")) {
            VEC_PUSH(&tapset->probes, (struct tapset_probe){0});
            ok = parse_probe(&parser, &tapset->probes.items[tapset->probes.count - 1]);
        } else {
            ok = skip_declaration(&parser);
        }
    }
    VEC_FREE(&tokens);
    macros_free(&own);
    return expanded && ok;
}

void tapset_free(struct tapset *tapset)
{
    VEC_EACH (probe, &tapset->probes) {
        VEC_FREE(&probe->names);
        VEC_FREE(&probe->points);
    }
    VEC_FREE(&tapset->probes);
    arena_free(&tapset->arena);
}
