/* Checks that the probe points of a tapset name binaries, providers and marks that exist. */
#include "verify/checks.h"

#include "base/text.h"
#include "verify/scripts.h"

/* A point as the script has it, and what it resolves to. */
struct resolved_point {
    const struct tapset_probe *probe;
    const struct point *point;
    struct resolution result;
};

struct point_check {
    struct check *check;
    struct scripts *scripts;
    const struct script *script;
    /* These two are kept only for a generated tapset. */
    VEC(struct resolved_point) without_provider; /* optional points whose binary lacks it */
    struct map with_provider; /* paths of the binaries that have some provider of the tapset */
};

static struct resolution resolve(struct point_check *state, const struct point *point)
{
    return scripts_resolve(state->scripts, state->script, point);
}

static struct location location_of(const struct point_check *state, const struct point *point)
{
    return script_location(state->script, point->line, point->column);
}

static const char *describe_missing_mark(struct arena *arena, const struct resolution *result)
{
    const struct point *point = &result->point;
    const char *mark = point->mark;

    if (point->provider)
        mark = arena_printf(arena, "%s:%s", point->provider, point->mark);
    if (!result->path)
        return arena_printf(arena, "names the mark %s, which no binary has", mark);
    return arena_printf(arena, "names the mark %s, which %s does not have", mark, result->path);
}

static const char *describe_fault(struct arena *arena, const struct resolution *result)
{
    const struct point *point = &result->point;
    const char *path = result->path;

    switch (result->state) {
    case POINT_UNKNOWN_MACRO:
        return arena_printf(arena, "depends on %s, so it was not checked", point->unknown_macro);
    case POINT_ALTERNATIVE:
        return arena_printf(
            arena, "names %s, which leads to /etc/alternatives, so it was not checked", path);
    case POINT_NO_MARK:
        return describe_missing_mark(arena, result);
    case POINT_NO_PROVIDER:
        return arena_printf(arena, "names the provider %s, which %s does not have", point->provider,
                            path);
    case POINT_NOT_A_BINARY:
        return arena_printf(arena, "names %s, which is not a program or a shared library", path);
    case POINT_LINK_LOOP:
        return arena_printf(arena, "names %s, which leads into a loop of links", path);
    case POINT_VARIABLE:
        return arena_printf(arena, "names %s, which has an unexpanded variable", path);
    case POINT_NO_ALIAS:
        return arena_printf(arena, "names the alias %s, which no tapset defines", point->name);
    case POINT_ALIAS_LOOP:
        return arena_printf(arena, "names the alias %s, which leads back to itself", point->name);
    default:
        return arena_printf(arena, "names %s, which is not among the files", path);
    }
}

static const struct rule *rule_for(enum point_state state)
{
    switch (state) {
    case POINT_UNKNOWN_MACRO:
    case POINT_ALTERNATIVE:
        return RULE(TAPSET_UNCHECKED);
    case POINT_NO_MARK:
        return RULE(TAPSET_MARK);
    case POINT_NO_PROVIDER:
        return RULE(TAPSET_PROVIDER);
    case POINT_VARIABLE:
        return RULE(TAPSET_VARIABLE);
    case POINT_NO_ALIAS:
    case POINT_ALIAS_LOOP:
        return RULE(TAPSET_ALIAS);
    default:
        return RULE(TAPSET_PATH);
    }
}

/* Returns a site of the point's mark in any binary of the set, or NULL. */
static const struct use *find_mark_anywhere(struct point_check *state, const struct point *point)
{
    struct point anywhere = {
        .name = "", .is_process = true, .provider = point->provider, .mark = point->mark};

    return resolve(state, &anywhere).fewest_arguments;
}

static void report_point(struct point_check *state, const struct resolved_point *resolved,
                         const struct rule *rule)
{
    struct check *check = state->check;
    const struct resolution *result = &resolved->result;
    struct location location = location_of(state, resolved->point);
    struct finding *finding = findings_add(check->findings, rule, &location, NULL, "%s %s",
                                           describe_tapset_probe(check, resolved->probe),
                                           describe_fault(&check->arena, result));

    if (result->state == POINT_ALTERNATIVE)
        findings_hint(check->findings, finding,
                      "that link is made on installation; name the binary itself in the tapset");
    if (rule == RULE(TAPSET_VARIABLE) || rule == RULE(TAPSET_UNCHECKED) ||
        rule == RULE(TAPSET_ALIAS))
        return;

    const struct use *elsewhere = find_mark_anywhere(state, &result->point);
    if (elsewhere)
        findings_hint(check->findings, finding, "%s has the probe; %s",
                      elsewhere->binary->location.file,
                      rule == RULE(TAPSET_PATH) ? rule->hint : "should the alias name that file?");
}

/* Whether the point fails only because a probe is absent that is allowed to be. */
static bool may_be_absent(struct point_check *state, const struct resolution *result)
{
    const struct point *point = &result->point;
    const char *provider = point->provider;
    bool lacks_probe = result->state == POINT_NO_MARK ||
                       (result->state == POINT_NO_PROVIDER && point->is_optional);

    if (!lacks_probe)
        return false;
    if (!provider) {
        /* The point is taken to mean the provider of the binary's other probes. */
        struct point any_mark = *point;

        any_mark.mark = "*";

        const struct use *other = resolve(state, &any_mark).fewest_arguments;
        provider = other ? other->site->provider : "";
    }

    AUTO_FREE char *full_name = xasprintf("%s:%s", provider, point->mark);
    return check_may_be_absent(state->check, full_name);
}

/* SystemTap joins all the definitions of an alias, so one that works is enough. */
static bool has_working_definition(struct point_check *state, const struct tapset_probe *probe)
{
    if (!probe->names.count)
        return false;

    enum point_state best = resolve(state, &(struct point){.name = probe->names.items[0]}).state;
    return !point_is_faulty(best);
}

/* "?" excuses an absent binary, but not if the probe is shipped under another path. */
static void report_dead_optional(struct point_check *state, const struct resolved_point *resolved)
{
    const struct resolution *result = &resolved->result;
    bool has_wrong_path =
        point_lacks_binary(result->state) && find_mark_anywhere(state, &result->point);
    /* Each target gets a generated tapset of its own, so another tapset is no stand-in for it. */
    bool has_lost_target = state->script->is_generated && resolved->probe->points.count == 1 &&
                           point_lacks_binary(result->state);

    if (has_lost_target)
        report_point(state, resolved, RULE(TAPSET_PATH));
    else if (!may_be_absent(state, result) && !has_working_definition(state, resolved->probe))
        report_point(state, resolved, has_wrong_path ? RULE(TAPSET_PATH) : RULE(TAPSET_OPTIONAL));
}

/* Returns whether it has reported a fault. */
static bool check_last_argument(struct point_check *state, const struct resolved_point *resolved)
{
    const struct tapset_probe *probe = resolved->probe;
    const struct use *use = resolved->result.fewest_arguments;

    if (!use || use->site->operand_count >= probe->last_argument)
        return false;

    struct location location =
        script_location(state->script, probe->argument_line, probe->argument_column);
    findings_add(state->check->findings, RULE(TAPSET_ARGUMENT), &location, NULL,
                 "%s reads $arg%u, but %s has %zu argument%s",
                 describe_tapset_probe(state->check, probe), probe->last_argument,
                 use->site->full_name, use->site->operand_count,
                 text_plural(use->site->operand_count));
    return true;
}

static void check_shifted(struct point_check *state, const struct resolved_point *resolved)
{
    const struct use *use = resolved->result.fewest_arguments;
    bool names_binary = resolved->point->is_process && resolved->result.path;

    if (!use || !names_binary || !use->binary->has_shifted_code)
        return;

    struct location location = location_of(state, resolved->point);
    findings_add(state->check->findings, RULE(TAPSET_SHIFTED), &location, NULL,
                 "%s can never fire, since the code of %s is shifted",
                 describe_tapset_probe(state->check, resolved->probe), use->binary->location.file);
}

/* A fault that a point only inherits from another alias is reported where that alias is defined. */
static bool has_own_fault(const struct resolved_point *resolved)
{
    const struct point *point = resolved->point;
    enum point_state state = resolved->result.state;

    if (!point_is_faulty(state))
        return false;
    if (state == POINT_NO_ALIAS || state == POINT_ALIAS_LOOP)
        return !strcmp(point->name, resolved->result.point.name);
    if (point->is_process || point->unknown_macro || point->library)
        return true;
    return point->mark && !point_lacks_binary(state);
}

/* "?" allows absence. It does not excuse a mistake, or a point that cannot be checked. */
static bool is_excused(const struct resolved_point *resolved)
{
    enum point_state state = resolved->result.state;

    if (state == POINT_VARIABLE || state == POINT_ALIAS_LOOP)
        return false;
    return resolved->point->is_optional && rule_for(state) != RULE(TAPSET_UNCHECKED);
}

static void note_provider(struct point_check *state, const struct resolved_point *resolved)
{
    const struct resolution *result = &resolved->result;

    if (!state->script->is_generated || !result->path)
        return;
    if (result->state < POINT_NO_PROVIDER)
        name_add(&state->with_provider, result->path);
    else if (result->state == POINT_NO_PROVIDER && resolved->point->is_optional)
        VEC_PUSH(&state->without_provider, *resolved);
}

static void check_probe(struct point_check *state, const struct tapset_probe *probe)
{
    struct resolved_point nearest_miss = {0};
    bool all_are_excused = true, lacks_argument = false;

    VEC_EACH (point, &probe->points) {
        struct resolved_point resolved = {probe, point, resolve(state, point)};
        bool is_faulty = has_own_fault(&resolved);

        if (state->scripts->over_limit)
            return;
        if (!lacks_argument)
            lacks_argument = check_last_argument(state, &resolved);
        check_shifted(state, &resolved);
        note_provider(state, &resolved);
        if (resolved.result.state == POINT_LIVE && point->is_sufficient)
            return;
        if (is_faulty && is_excused(&resolved)) {
            if (!nearest_miss.point || resolved.result.state < nearest_miss.result.state)
                nearest_miss = resolved;
            continue;
        }
        all_are_excused = false;
        if (is_faulty && !may_be_absent(state, &resolved.result))
            report_point(state, &resolved, rule_for(resolved.result.state));
    }
    if (all_are_excused && nearest_miss.point)
        report_dead_optional(state, &nearest_miss);
}

/* A binary with no probes may be sound, if it calls only a probe that this build leaves out. */
static bool build_leaves_out_a_probe(struct point_check *state)
{
    VEC_EACH (each, &state->without_provider)
        if (may_be_absent(state, &each->result) && !find_mark_anywhere(state, &each->result.point))
            return true;
    return false;
}

/*
 * A generated tapset has "?" on its points when the probes are spread over several binaries, and
 * that would hide a binary that has lost them all. A provider file may hold several providers, of
 * which a binary needs only one.
 */
static void report_bare_targets(struct point_check *state)
{
    struct check *check = state->check;
    const struct rule *rule =
        build_leaves_out_a_probe(state) ? RULE(BARE_TARGET) : RULE(TAPSET_PROVIDER);
    struct map reported = {0};

    VEC_EACH (each, &state->without_provider) {
        const char *path = each->result.path, *provider = each->result.point.provider;

        if (name_get(&state->with_provider, path) || may_be_absent(state, &each->result))
            continue;
        if (!name_add(&reported, arena_printf(&check->arena, "%s %s", provider, path)))
            continue;

        struct location location = location_of(state, each->point);
        struct finding *finding =
            findings_add(check->findings, rule, &location, NULL,
                         "%s should carry probes of %s, but has none", path, provider);
        findings_hint(check->findings, finding, "%s", RULE(BARE_TARGET)->hint);
    }
    map_free(&reported);
}

void check_points(struct scripts *scripts, const struct script *script)
{
    struct point_check state = {.check = scripts->check, .scripts = scripts, .script = script};

    VEC_EACH (probe, &script->tapset.probes)
        check_probe(&state, probe);
    report_bare_targets(&state);
    VEC_FREE(&state.without_provider);
    map_free(&state.with_provider);
}
