/*
 * tapset_parse(), which accepts what `stap -p1` accepts. The script goes through the preprocessor
 * (tapset-macros.h) and then a recursive descent, which starts here:
 *
 *     script := { "probe" head block ["," block] | embedded code
 *               | ["private"] ("function" function | "global" globals) | "private" globals }
 */
#include "verify/tapset.h"

#include <limits.h>
#include <string.h>

#include "verify/tapset-builtins.h"
#include "verify/tapset-declarations.h"
#include "verify/tapset-expressions.h"
#include "verify/tapset-points.h"
#include "verify/tapset-statements.h"

struct file_parser {
    struct script_parser script;
    struct point_parser points;
    struct map globals;
    struct tapset *tapset;
};

/* N for the word $argN, or 0. */
static unsigned argument_number(const struct script_token *token)
{
    int number = script_argument_number(token);

    return number < 0 ? 0 : number;
}

/* A test for $argN is taken to guard it and all later arguments, anywhere in the block. */
static void note_arguments(struct tapset_probe *probe, const struct script_token *start,
                           const struct script_token *end)
{
    unsigned guarded = UINT_MAX;

    for (const struct script_token *token = start + 2; token < end; token++) {
        unsigned number = argument_number(token);

        if (number && number < guarded &&
            script_token_is_any(token - 2, "@defined @choose_defined"))
            guarded = number;
    }
    for (const struct script_token *token = start; token < end; token++) {
        unsigned number = argument_number(token);

        if (number > probe->last_argument && number < guarded) {
            probe->last_argument = number;
            probe->argument_line = token->line;
            probe->argument_column = token->column;
        }
    }
}

static bool parse_probe_block(struct script_parser *script, struct tapset_probe *probe)
{
    const struct script_token *start = script->next;

    if (!script_parse_block(script))
        return false;
    note_arguments(probe, start, script->next);
    return true;
}

static struct tapset_probe *add_probe(struct tapset *tapset)
{
    VEC_PUSH(&tapset->probes, (struct tapset_probe){0});
    return &tapset->probes.items[tapset->probes.count - 1];
}

static bool parse_probe(struct file_parser *parser)
{
    struct script_parser *script = &parser->script;
    struct tapset_probe *probe = add_probe(parser->tapset);
    const struct script_token *head = script->next;

    if (!script_parse_probe_head(&parser->points, probe))
        return false;

    const struct script_token *block = script->next;
    if (!parse_probe_block(script, probe))
        return false;

    /* An alias may have an epilogue after its prologue. */
    if (!probe->names.count || !script_accept(script, ","))
        return true;
    for (; head < block; head++)
        if (script_token_is(head, "+="))
            return script_fail(script->error, block,
                               "an alias with a prologue and an epilogue needs '=', not '+='");
    return parse_probe_block(script, probe);
}

static bool is_at_declaration(const struct script_parser *script)
{
    return script->next == script->end || script->next->kind == SCRIPT_EMBEDDED ||
           script_token_is_any(script->next, "probe function global private");
}

static bool parse_declaration(struct file_parser *parser)
{
    struct script_parser *script = &parser->script;

    if (builtin_is_unknown(script->next))
        return script_parse_unknown(script) &&
               (is_at_declaration(script) || script_unexpected(script, "a declaration"));
    if (script_accept_kind(script, SCRIPT_EMBEDDED))
        return true;
    if (script_accept(script, "probe"))
        return parse_probe(parser);

    /* The macro is SystemTap's own spelling of the keyword for its old versions. */
    bool is_private = script_accept_any(script, "private @__private30");
    if (script_accept(script, "function"))
        return script_parse_function(script);
    if (script_accept(script, "global") || is_private)
        return script_parse_globals(script, &parser->globals);
    return script_unexpected(script, "'probe', 'function', 'global', 'private' or '%{'");
}

/*
 * After a macro that we lack, what looks like an error may be none. If the declaration that failed
 * has such a macro, this moves on to the next probe.
 */
static bool excuse_failure(struct script_parser *script, const struct script_token *start)
{
    while (start < script->next && !builtin_is_unknown(start))
        start++;
    if (script->error->is_limit || !builtin_is_unknown(start))
        return false;
    while (script->next < script->end && !script_is_at(script, "probe"))
        script->next++;
    return true;
}

/*
 * Each macro that we lack must be reported, since stap skips the file if it lacks it too. One that
 * no probe point depends on gets a point of its own, in a probe after the real ones.
 */
static void note_unknown_macros(struct tapset *tapset, const script_tokens *tokens)
{
    struct map noted = {0};

    VEC_EACH (probe, &tapset->probes)
        VEC_EACH (point, &probe->points)
            if (point->unknown_macro)
                *map_slot(&noted, point->unknown_macro, strlen(point->unknown_macro)) = tapset;
    VEC_EACH (token, tokens) {
        if (!builtin_is_unknown(token) || map_get(&noted, token->text, token->length))
            continue;
        *map_slot(&noted, token->text, token->length) = tapset;

        const char *name = arena_strndup(&tapset->arena, token->text, token->length);
        struct tapset_probe *probe = add_probe(tapset);

        VEC_PUSH(&probe->points, (struct point){name, .unknown_macro = name, .line = token->line,
                                                .column = token->column});
    }
    map_free(&noted);
}

bool tapset_parse(struct tapset *tapset, const char *text, size_t size,
                  const struct macros *library, const char *arch, struct script_error *error)
{
    struct macros own = {0};
    script_tokens tokens = {0};
    bool is_expanded = script_expand(text, size, &own, library, arch, &tokens, error);
    struct script_error parse_error;
    struct file_parser parser = {
        .script = {tokens.items, &tokens.items[tokens.count - 1], .error = &parse_error},
        .points = {&parser.script, .arena = &tapset->arena},
        .tapset = tapset,
    };
    bool is_parsed = true;

    while (is_parsed && parser.script.next < parser.script.end) {
        const struct script_token *start = parser.script.next;

        is_parsed = parse_declaration(&parser) || excuse_failure(&parser.script, start);
    }
    /* If the preprocessor failed, the tokens end early, and an error at their end means nothing. */
    bool is_real_error =
        is_expanded || (!error->is_limit && parser.script.next < parser.script.end);
    if (!is_parsed && is_real_error)
        *error = parse_error;
    note_unknown_macros(tapset, &tokens);
    map_free(&parser.globals);
    VEC_FREE(&tokens);
    macros_free(&own);
    return is_expanded && is_parsed;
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
