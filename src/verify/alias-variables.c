/*
 * This reads tokens and builds no expressions. SystemTap needs no semicolons, so an assignment is
 * taken to last until a semicolon, a brace or the next assignment. It may thus seem to read more
 * arguments than it does, but never fewer.
 */
#include "verify/alias-variables.h"

#include "provider/model.h"
#include "verify/names.h"

static bool word_starts_with(const struct script_token *token, const char *prefix)
{
    size_t length = strlen(prefix);

    return token->kind == SCRIPT_NAME && token->length >= length &&
           !memcmp(token->text, prefix, length);
}

/* After a dot, "probe" is part of a name. */
static bool starts_probe(const struct alias_variables *variables, const struct script_token *token)
{
    bool follows_dot = token > variables->tokens.items && script_token_is(token - 1, ".");

    return script_token_is(token, "probe") && !follows_dot;
}

static bool starts_declaration(const struct alias_variables *variables,
                               const struct script_token *token)
{
    if (script_token_is_any(token, "function global"))
        return !script_token_is(token - 1, ".");
    return starts_probe(variables, token);
}

static struct alias_variable *add_variable(struct alias_variables *variables,
                                           const struct script_token *name)
{
    void **slot = map_slot(&variables->by_name, name->text, name->length);
    struct alias_variable *variable = *slot;

    if (!variable) {
        *slot = variable = arena_alloc(&variables->arena, sizeof *variable);
        variable->line = name->line;
        variable->column = name->column;
    }
    return variable;
}

/* Reads from after the keyword `probe` up to the next declaration. */
static void read_probe(struct alias_variables *variables)
{
    const struct script_token *token = variables->next;
    struct alias_variable *assigned = NULL;
    bool zero_is_guarded = false;
    size_t depth = 0;

    for (; token->kind != SCRIPT_END; token++) {
        int number = script_argument_number(token);

        if (script_token_is(token, "{"))
            depth++;
        else if (script_token_is(token, "}") && depth > 0)
            depth--;
        if (depth == 0 && starts_declaration(variables, token))
            break;
        if (script_token_is_any(token, "{ } ;"))
            assigned = NULL;
        else if (depth > 0 && token->kind == SCRIPT_NAME && script_token_is(token + 1, "="))
            assigned = add_variable(variables, token);
        else if (assigned && number > 0 && number <= MAX_PROBE_ARGUMENTS)
            assigned->arguments |= 1u << number;
        else if (assigned && word_starts_with(token, "user_"))
            assigned->reads_memory = true;

        if (depth > 0 && number == 0) {
            zero_is_guarded |= script_token_is_any(token - 2, "@defined @choose_defined");
            variables->argument_zero = zero_is_guarded ? NULL : token;
        }
    }
    variables->next = token;
}

void alias_variables_open(struct alias_variables *variables, const char *text, size_t size,
                          const struct macros *library, const char *arch)
{
    struct script_error unused;

    *variables = (struct alias_variables){0};
    script_expand(text, size, &variables->macros, library, arch, &variables->tokens, &unused);
    variables->next = variables->tokens.items;
}

void alias_variables_next(struct alias_variables *variables)
{
    map_free(&variables->by_name);
    variables->argument_zero = NULL;
    while (variables->next->kind != SCRIPT_END) {
        if (starts_probe(variables, variables->next++)) {
            read_probe(variables);
            return;
        }
    }
}

const struct alias_variable *alias_variables_find(const struct alias_variables *variables,
                                                  const char *name)
{
    return name_get(&variables->by_name, name);
}

void alias_variables_close(struct alias_variables *variables)
{
    map_free(&variables->by_name);
    VEC_FREE(&variables->tokens);
    macros_free(&variables->macros);
    arena_free(&variables->arena);
}
