#include "verify/tapset-macros.h"

#include <string.h>

#include "verify/tapset-conditions.h"

enum {
    MAX_DEPTH = 128,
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
    const char *script; /* the text of the file that defines it */
    size_t parameter_count;
    cursor parameters;
    struct range body;
};

/* An argument is expanded each time that the body uses it, with the caller's parameters. */
struct macro_call {
    const struct macro *macro;
    const struct macro_call *caller; /* NULL for a use in the file's own text */
    cursor origin;                   /* the outermost use, where faults are shown */
    struct range arguments[MAX_PARAMETERS];
};

struct expander {
    const char *script;
    struct range file; /* what has not been read of it */
    struct macros *own;
    const struct macros *library;
    struct conditions conditions;
    struct script_error *error;
    size_t steps_left;
    unsigned depth;
};

static bool expand(struct expander *expander, struct range *range, const struct macro_call *call,
                   const struct macros *local);

static bool spend(struct expander *expander, cursor token, size_t steps)
{
    if (steps > expander->steps_left)
        return script_refuse(expander->error, token,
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

/* A library outlives the tokens of its files. */
static cursor keep_tokens(const struct expander *expander, cursor tokens, size_t count)
{
    size_t size = count * sizeof *tokens;

    return memcpy(arena_alloc(&expander->own->arena, size), tokens, size);
}

static bool read_parameters(struct expander *expander, struct macro *macro)
{
    struct script_token names[MAX_PARAMETERS];
    struct range *file = &expander->file;

    do {
        if (file->next->kind != SCRIPT_NAME)
            return script_expected(expander->error, file->next, "the name of a parameter");
        if (macro->parameter_count == MAX_PARAMETERS)
            return script_refuse(expander->error, file->next,
                                 "a macro has more than the limit of 32 parameters");
        names[macro->parameter_count++] = *file->next++;
    } while (accept(file, ","));
    macro->parameters = keep_tokens(expander, names, macro->parameter_count);
    return accept(file, ")") || script_expected(expander->error, file->next, "',' or ')'");
}

static bool read_body(struct expander *expander, struct macro *macro)
{
    struct range *file = &expander->file;
    cursor open = file->next;

    if (!accept(file, "%("))
        return script_expected(expander->error, open, "'%(' and the macro's body");
    for (size_t depth = 1; depth > 0; file->next++) {
        if (file->next == file->end)
            return script_fail(expander->error, open, "this has no matching '%%)'");
        depth += script_token_is(file->next, "%(");
        depth -= script_token_is(file->next, "%)");
    }

    size_t count = file->next - (open + 1);
    macro->body.next = keep_tokens(expander, open + 1, count);
    macro->body.end = macro->body.next + count - 1;
    return true;
}

/*
 * Two .stpm files may define one macro, since stap picks among the files by architecture and
 * runtime.
 */
static bool read_definition(struct expander *expander)
{
    cursor name = expander->file.next;

    if (name->kind != SCRIPT_NAME || script_token_is(name, "define"))
        return script_expected(expander->error, name, "the name of a macro");
    expander->file.next++;

    const struct macro *earlier = map_get(&expander->own->by_name, name->text, name->length);
    if (earlier && earlier->script == expander->script)
        return script_fail(expander->error, name, "the macro @%.*s is already defined",
                           SCRIPT_SHOWN(name));

    struct macro *macro = arena_alloc(&expander->own->arena, sizeof *macro);
    macro->script = expander->script;
    if (accept(&expander->file, "(") && !read_parameters(expander, macro))
        return false;
    if (!read_body(expander, macro))
        return false;
    *map_slot(&expander->own->by_name, name->text, name->length) = macro;
    return true;
}

/* Returns what is wrong with the arguments, or NULL. */
static const char *read_arguments(struct range *range, struct macro_call *call)
{
    size_t count = call->macro->parameter_count;

    if (count == 0)
        return NULL;
    if (range->next == range->end || !script_token_is(range->next++, "("))
        return "needs '(' and its arguments";
    for (size_t i = 0; i < count; i++) {
        call->arguments[i] =
            (struct range){range->next, script_argument_end(range->next, range->end)};
        range->next = call->arguments[i].end;
        if (range->next == range->end)
            return "has no ')' after its arguments";
        if (script_token_is(range->next++, ")"))
            return i + 1 == count ? NULL : "needs more arguments";
    }
    return "has too many arguments";
}

static bool expand_call(struct expander *expander, struct range *range, const struct macro *macro,
                        const struct macro_call *caller)
{
    cursor name = range->next - 1;
    struct macro_call call = {macro, caller, .origin = caller ? caller->origin : name};
    const char *fault = read_arguments(range, &call);
    struct range body = macro->body;

    if (!spend(expander, call.origin, range->next - name))
        return false;
    /* stap expands macros in a branch that is not taken too, but forgives their faults. */
    if (fault)
        return conditions_are_skipping(&expander->conditions) ||
               script_fail(expander->error, call.origin, "the macro %.*s %s", SCRIPT_SHOWN(name),
                           fault);

    /* The body of a library's macro does not see the macros of the file that uses it. */
    return expand(expander, &body, &call, macro->script == expander->script ? expander->own : NULL);
}

static const struct range *find_argument(const struct macro_call *call, cursor token)
{
    /* Of two parameters with one name, the last counts. */
    for (size_t i = call ? call->macro->parameter_count : 0; i-- > 0;) {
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

static bool emit(struct expander *expander, struct script_token token,
                 const struct macro_call *call)
{
    /* stap knows only whether a space came before the last token that it read from the file. */
    token.follows_space = expander->file.next[-1].follows_space;
    if (call) {
        token.line = call->origin->line;
        token.column = call->origin->column;
    }
    return conditions_feed(&expander->conditions, &token);
}

static bool expand_next(struct expander *expander, struct range *range,
                        const struct macro_call *call, const struct macros *local)
{
    cursor token = range->next++;

    if (token->kind != SCRIPT_AT_WORD)
        return emit(expander, *token, call);
    if (script_token_is(token, "@define") && !conditions_are_skipping(&expander->conditions)) {
        if (range != &expander->file)
            return script_fail(expander->error, call ? call->origin : token,
                               "a macro cannot be defined inside another");
        return read_definition(expander);
    }

    const struct range *argument = find_argument(call, token);
    if (argument) {
        struct range rest = *argument;

        return expand(expander, &rest, call->caller, expander->own);
    }

    const struct macro *macro = find_macro(local, token);
    if (!macro)
        macro = find_macro(expander->library, token);
    return macro ? expand_call(expander, range, macro, call) : emit(expander, *token, call);
}

/* The range sees the parameters of `call`, then the macros in `local`, then the library's. */
static bool expand(struct expander *expander, struct range *range, const struct macro_call *call,
                   const struct macros *local)
{
    cursor place = call ? call->origin : range->next;
    bool ok = true;

    if (expander->depth == MAX_DEPTH)
        return script_refuse(expander->error, place,
                             "macros are nested deeper than the limit of 128");
    expander->depth++;
    while (ok && range->next < range->end)
        ok = spend(expander, call ? call->origin : range->next, 1) &&
             expand_next(expander, range, call, local);
    expander->depth--;
    return ok;
}

bool script_expand(const char *text, size_t size, struct macros *own, const struct macros *library,
                   const char *arch, script_tokens *out, struct script_error *error)
{
    script_tokens tokens = {0};
    size_t first = out->count;

    script_tokenize(text, size, &tokens);

    cursor end = &tokens.items[tokens.count - 1];
    struct expander expander = {
        .script = text,
        .file = {tokens.items, end},
        .own = own,
        .library = library ? library : own,
        .conditions = {.arch = arch, .out = out, .error = error},
        .error = error,
        .steps_left = BASE_STEPS + STEPS_PER_TOKEN * tokens.count,
    };
    bool ok =
        expand(&expander, &expander.file, NULL, own) && conditions_feed(&expander.conditions, end);

    if (!library && out->count > first)
        ok = script_expected(error, &out->items[first], "only definitions of macros");
    VEC_PUSH(out, *end);
    conditions_free(&expander.conditions);
    VEC_FREE(&tokens);
    return ok;
}

void macros_free(struct macros *macros)
{
    map_free(&macros->by_name);
    arena_free(&macros->arena);
}
