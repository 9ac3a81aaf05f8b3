/* Checks that a variable which is named for a declared argument gets that argument's value. */
#include "verify/checks.h"

#include "provider/names.h"
#include "scan/declarations.h"
#include "verify/alias-variables.h"
#include "verify/scripts.h"

struct variable_check {
    struct check *check;
    const struct script *script;
    const struct tapset_probe *probe;
    struct alias_variables variables;
};

/* Returns NULL if the alias sets no variable for this argument. */
static const struct alias_variable *variable_for(const struct variable_check *state,
                                                 const struct probe *declared, size_t index)
{
    const char *name = declared->arguments[index].name;
    const struct alias_variable *variable = alias_variables_find(&state->variables, name);
    AUTO_BUF escaped = {0};

    if (variable)
        return variable;
    /* A name that SystemTap reserves gets underscores, until no other argument has that name. */
    buf_puts(&escaped, name);
    do
        buf_putc(&escaped, '_');
    while (probe_find_argument(declared, escaped.data, escaped.length));
    return alias_variables_find(&state->variables, buf_text(&escaped));
}

/* A variable may read other arguments besides its own, as a string does with its length. */
static bool is_misplaced(const struct alias_variable *variable, size_t index)
{
    return variable && variable->arguments && !(variable->arguments & 1u << (index + 1));
}

/* These return whether they have reported a fault. */
static bool check_order(struct variable_check *state, const struct probe *declared)
{
    struct check *check = state->check;
    size_t count = 0, first = 0;

    for (size_t i = 0; i < declared->argument_count; i++) {
        if (argument_is_unnamed(&declared->arguments[i]))
            continue;
        if (is_misplaced(variable_for(state, declared, i), i) && count++ == 0)
            first = i;
    }
    /* An author may well reuse one name for another value. A swap misplaces at least two. */
    if (count < (state->script->is_generated ? 1 : 2))
        return false;

    const struct alias_variable *variable = variable_for(state, declared, first);
    struct location location = script_location(state->script, variable->line, variable->column);
    struct finding *finding =
        findings_add(check->findings, RULE(SWAPPED_ARGUMENTS), &location, declared->full_name,
                     "%s takes %s from $arg%d, but it is declared as argument %zu of %s %s",
                     describe_tapset_probe(check, state->probe), declared->arguments[first].name,
                     __builtin_ctz(variable->arguments), first + 1, declared->full_name,
                     check_describe_declaration(check, declared));
    findings_hint(check->findings, finding,
                  "the tapset and the declaration come from different versions of the provider "
                  "file; bring the older one up to date");
    return true;
}

/* Returns how a generated alias differs from what the argument would generate now, or NULL. */
static const char *describe_stale(const struct variable_check *state, const struct probe *declared,
                                  size_t index)
{
    enum argument_kind kind = declared->arguments[index].kind;
    const struct alias_variable *variable = variable_for(state, declared, index);

    if (!variable)
        variable = alias_variables_find(&state->variables, positional_name(index));
    if (!variable)
        return "has no variable for";
    if (kind == ARGUMENT_STRING && !variable->reads_memory)
        return "does not read a string for";
    if ((kind == ARGUMENT_INTEGER || kind == ARGUMENT_FLOAT) && variable->reads_memory)
        return "reads a string for";
    return NULL;
}

static bool check_generated(struct variable_check *state, const struct probe *declared)
{
    struct check *check = state->check;
    const struct point *point = state->probe->points.items;
    struct location location = script_location(state->script, point->line, point->column);

    for (size_t i = 0; i < declared->argument_count; i++) {
        const char *difference = describe_stale(state, declared, i);

        if (!difference)
            continue;

        struct finding *finding = findings_add(
            check->findings, RULE(STALE_DECLARATION), &location, declared->full_name,
            "%s %s the argument %s, which is declared with '%s' %s",
            describe_tapset_probe(check, state->probe), difference, declared->arguments[i].name,
            declared->arguments[i].type, check_describe_declaration(check, declared));
        findings_hint(check->findings, finding, "%s", RULE(MISSING_ALIAS)->hint);
        return true;
    }
    return false;
}

static bool check_argument_zero(struct variable_check *state)
{
    const struct script_token *token = state->variables.argument_zero;

    if (!token)
        return false;

    struct location location = script_location(state->script, token->line, token->column);
    findings_add(state->check->findings, RULE(TAPSET_ARGUMENT), &location, NULL,
                 "%s reads $arg0, but arguments are numbered from 1",
                 describe_tapset_probe(state->check, state->probe));
    return true;
}

/* One finding is enough for an alias. */
static void check_probe(struct variable_check *state, struct scripts *scripts)
{
    const struct probe *previous = NULL;

    VEC_EACH (point, &state->probe->points) {
        struct resolution result = scripts_resolve(scripts, state->script, point);

        if (result.matches.count && check_argument_zero(state))
            return;
        VEC_EACH (use, &result.matches) {
            const struct probe *declared = check_declaration(state->check, *use);

            if (!declared || declared == previous)
                continue;
            previous = declared;
            if (check_order(state, declared))
                return;
            if (state->script->is_generated && point->is_process &&
                check_generated(state, declared))
                return;
        }
    }
}

void check_variables(struct scripts *scripts, const struct script *script)
{
    struct variable_check state = {.check = scripts->check, .script = script};
    const struct buf *text = &script->file->script;

    if (!script->tapset.probes.count)
        return;
    alias_variables_open(&state.variables, buf_text(text), text->length, &scripts->library,
                         script->arch);
    VEC_EACH (probe, &script->tapset.probes) {
        state.probe = probe;
        alias_variables_next(&state.variables);
        check_probe(&state, scripts);
    }
    alias_variables_close(&state.variables);
}
