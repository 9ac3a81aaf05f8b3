#include "verify/tapset-macros.h"

#include <fnmatch.h>
#include <string.h>

enum {
    MAX_DEPTH = 64,
    MAX_PARAMETERS = 32,
    BASE_STEPS = 1 << 20,
    STEPS_PER_TOKEN = 16,
};

typedef const struct script_token *cursor;

/* The token at `end` exists, and is no part of the range. */
struct range {
    cursor next, end;
};

struct macro {
    size_t parameter_count;
    struct script_token parameters[MAX_PARAMETERS];
    struct range body;
};

struct call {
    const struct macro *macro;
    cursor origin; /* the outermost use, where faults are shown */
    script_tokens arguments[MAX_PARAMETERS];
};

struct expander {
    struct macros *own;
    const struct macros *library;
    const char *arch;
    struct script_error *error;
    size_t steps_left;
    unsigned depth;
};

static bool expand(struct expander *expander, struct range range, const struct call *call,
                   script_tokens *out);

static bool refuse(const struct expander *expander, cursor token, const char *message)
{
    script_fail(expander->error, token, message);
    expander->error->is_limit = true;
    return false;
}

static bool spend(struct expander *expander, cursor token, size_t steps)
{
    if (steps > expander->steps_left)
        return refuse(expander, token,
                      "macros expand to more than the limit for a file of this size");
    expander->steps_left -= steps;
    return true;
}

static bool accept(struct range *range, const char *text)
{
    if (range->next == range->end || !script_token_is(range->next, text))
        return false;
    range->next++;
    return true;
}

/* Moves what comes before `stop` or `close`, outside any nested pair, from `range` to `part`. */
static bool take_until(struct expander *expander, struct range *range, const char *open,
                       const char *close, const char *stop, struct range *part)
{
    size_t depth = 0;

    for (*part = (struct range){range->next, range->next}; part->end < range->end; part->end++) {
        bool closes = script_token_is(part->end, close);

        if (depth == 0 && (closes || script_token_is(part->end, stop))) {
            range->next = part->end;
            return spend(expander, part->next, part->end - part->next);
        }
        depth += script_token_is(part->end, open);
        depth -= closes;
    }
    return script_fail(expander->error, range->next - 1,
                       *open == '%' ? "this has no matching '%)'" : "this has no matching ')'");
}

static bool read_definition(struct expander *expander, struct range *range)
{
    struct arena *arena = &expander->own->arena;
    cursor name = range->next;
    struct macro macro = {0};
    struct range body;

    if (name == range->end || range->next++->kind != SCRIPT_WORD)
        return script_fail(expander->error, name, "expected the name of a macro");
    if (accept(range, "(")) {
        while (range->next < range->end && !accept(range, ")")) {
            if (macro.parameter_count == MAX_PARAMETERS)
                return refuse(expander, name, "a macro has more than the limit of 32 parameters");
            macro.parameters[macro.parameter_count++] = *range->next++;
            accept(range, ",");
        }
    }
    if (!accept(range, "%("))
        return script_fail(expander->error, range->next, "expected '%(' and the macro's body");
    if (!take_until(expander, range, "%(", "%)", "%)", &body) ||
        !spend(expander, name, MAX_PARAMETERS))
        return false;
    range->next++;

    size_t count = body.end - body.next;
    macro.body.next = memcpy(arena_alloc(arena, (count + 1) * sizeof *body.next), body.next,
                             (count + 1) * sizeof *body.next);
    macro.body.end = macro.body.next + count;
    *map_slot(&expander->own->by_name, name->text, name->length) =
        memcpy(arena_alloc(arena, sizeof macro), &macro, sizeof macro);
    return true;
}

/* Assumes the newest kernel and SystemTap, with every option on, run by root. */
static bool compare(const struct expander *expander, cursor left, cursor relation, cursor right)
{
    bool wants_equal = script_token_is(relation, "==");
    AUTO_FREE char *pattern = xstrndup(right->text, right->length);
    const char *value = script_token_is(left, "arch")                           ? expander->arch
                        : script_token_is(left, "runtime")                      ? "kernel"
                        : script_token_is(left, "systemtap_privilege")          ? "stapdev"
                        : script_token_is(left, "guru_mode")                    ? "0"
                        : left->length > 7 && !memcmp(left->text, "CONFIG_", 7) ? "y"
                                                                                : NULL;
    AUTO_FREE char *literal = left->kind == SCRIPT_STRING || strchr("0123456789", *left->text)
                                  ? xstrndup(left->text, left->length)
                                  : NULL;

    if (literal)
        value = literal;
    if (value && (wants_equal || script_token_is(relation, "!=")))
        return (fnmatch(pattern, value, 0) == 0) == wants_equal;
    return *relation->text == '>' || *relation->text == '!';
}

/* Comparisons joined by && and ||. */
static bool evaluate(const struct expander *expander, const script_tokens *condition)
{
    bool all = true;

    for (size_t i = 0; i + 2 < condition->count; i += 4) {
        cursor token = &condition->items[i];

        all &= compare(expander, token, token + 1, token + 2);
        if (i + 3 < condition->count && script_token_is(token + 3, "||")) {
            if (all)
                return true;
            all = true;
        }
    }
    return all;
}

static bool expand_conditional(struct expander *expander, struct range *range,
                               const struct call *call, script_tokens *out)
{
    struct range condition, then, otherwise;
    script_tokens expanded = {0};

    if (!take_until(expander, range, "%(", "%)", "%?", &condition))
        return false;
    if (!accept(range, "%?"))
        return script_fail(expander->error, range->next, "expected '%?' after the condition");
    if (!take_until(expander, range, "%(", "%)", "%:", &then))
        return false;
    accept(range, "%:");
    if (!take_until(expander, range, "%(", "%)", "%)", &otherwise))
        return false;
    range->next++;

    bool ok = expand(expander, condition, call, &expanded) &&
              expand(expander, evaluate(expander, &expanded) ? then : otherwise, call, out);
    VEC_FREE(&expanded);
    return ok;
}

static bool read_arguments(struct expander *expander, struct range *range, const struct call *outer,
                           struct call *call)
{
    size_t count = call->macro->parameter_count;
    struct range argument;

    if (count == 0) {
        if (range->end - range->next >= 2 && script_token_is(range->next + 1, ")") &&
            accept(range, "("))
            range->next++;
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        if (!accept(range, i == 0 ? "(" : ","))
            return script_fail(expander->error, call->origin, "this macro needs more arguments");
        if (!take_until(expander, range, "(", ")", ",", &argument) ||
            !expand(expander, argument, outer, &call->arguments[i]))
            return false;
    }
    return accept(range, ")") ||
           script_fail(expander->error, call->origin, "this macro has too many arguments");
}

static bool expand_call(struct expander *expander, struct range *range, const struct macro *macro,
                        const struct call *outer, script_tokens *out)
{
    struct call call = {macro, .origin = outer ? outer->origin : range->next - 1};
    bool ok =
        read_arguments(expander, range, outer, &call) && expand(expander, macro->body, &call, out);

    for (size_t i = 0; i < macro->parameter_count; i++)
        VEC_FREE(&call.arguments[i]);
    return ok;
}

static const script_tokens *find_argument(const struct call *call, cursor token)
{
    for (size_t i = 0; call && i < call->macro->parameter_count; i++) {
        cursor name = &call->macro->parameters[i];

        if (name->length == token->length - 1 && !memcmp(name->text, token->text + 1, name->length))
            return &call->arguments[i];
    }
    return NULL;
}

static const struct macro *find_macro(const struct macros *macros, cursor token)
{
    return macros ? map_get(&macros->by_name, token->text + 1, token->length - 1) : NULL;
}

static bool expand_next(struct expander *expander, struct range *range, const struct call *call,
                        script_tokens *out)
{
    if (accept(range, "@define"))
        return read_definition(expander, range);
    if (accept(range, "%("))
        return expand_conditional(expander, range, call, out);

    struct script_token token = *range->next++;
    if (token.kind == SCRIPT_WORD && *token.text == '@') {
        const script_tokens *argument = find_argument(call, &token);
        const struct macro *macro = find_macro(expander->own, &token);

        if (argument) {
            VEC_EACH (each, argument)
                VEC_PUSH(out, *each);
            return spend(expander, call->origin, argument->count);
        }
        if (macro || (macro = find_macro(expander->library, &token)))
            return expand_call(expander, range, macro, call, out);
    }
    if (call) {
        token.line = call->origin->line;
        token.column = call->origin->column;
    }
    VEC_PUSH(out, token);
    return true;
}

static bool expand(struct expander *expander, struct range range, const struct call *call,
                   script_tokens *out)
{
    bool ok = ++expander->depth <= MAX_DEPTH ||
              refuse(expander, call ? call->origin : range.next,
                     "macros or conditions are nested deeper than the limit of 64");

    while (ok && range.next < range.end)
        ok = spend(expander, call ? call->origin : range.next, 1) &&
             expand_next(expander, &range, call, out);
    expander->depth--;
    return ok;
}

bool script_expand(const char *text, size_t size, struct macros *own, const struct macros *library,
                   const char *arch, script_tokens *out, struct script_error *error)
{
    script_tokens tokens = {0};
    bool ok = script_tokenize(text, size, &tokens, error);
    struct range all = {tokens.items, tokens.items + tokens.count - 1};
    struct script_error later;
    struct expander expander = {own, library, arch, ok ? error : &later,
                                .steps_left = BASE_STEPS + STEPS_PER_TOKEN * tokens.count};

    ok &= expand(&expander, all, NULL, out);
    VEC_PUSH(out, *all.end);
    VEC_FREE(&tokens);
    return ok;
}

void macros_free(struct macros *macros)
{
    map_free(&macros->by_name);
    arena_free(&macros->arena);
}
