/*
 * Checks that generated tapsets have an alias for each declared probe of the binaries that they
 * name. A provider may be spread over several tapsets, so any generated tapset may have the alias,
 * but the alias has to name the binary that has the site.
 */
#include "verify/checks.h"

#include "base/glob.h"
#include "verify/scripts.h"

struct alias_check {
    struct check *check;
    struct scripts *scripts;
    struct map with_alias; /* sites, by their addresses in memory */
};

/* What one tapset is about. */
struct scope {
    struct map providers;
    struct map provider_files; /* of --against, since one file may hold several providers */
    struct map paths;
    VEC(const struct point *) one_point_a_path;
    struct map reported; /* full names */
};

static bool is_checked(const struct script *script)
{
    return script->is_generated && script->is_parsed;
}

/* Returns false if the site was marked already. */
static bool mark_site(struct alias_check *state, const struct use *use)
{
    return map_add_key(&state->with_alias, (const char *)&use->site, sizeof(const struct site *));
}

static void mark_sites_with_aliases(struct alias_check *state, const struct script *script)
{
    VEC_EACH (probe, &script->tapset.probes) {
        VEC_EACH (point, &probe->points) {
            struct resolution result = scripts_resolve(state->scripts, script, point);

            VEC_EACH (use, &result.matches)
                mark_site(state, *use);
        }
    }
}

static void add_to_scope(struct scope *scope, const struct model *against,
                         const struct point *point)
{
    if (!point->is_process || !point->provider || !point->mark)
        return;

    const struct probe *declared = model_find(against, point->provider, point->mark);
    name_add(&scope->providers, point->provider);
    if (declared)
        name_add(&scope->provider_files, declared->file);
    if (name_add(&scope->paths, point->process ? point->process : ""))
        VEC_PUSH(&scope->one_point_a_path, point);
}

static bool needs_alias(const struct check *check, const struct scope *scope, const struct use *use,
                        const struct probe *declared)
{
    /* SystemTap cannot name a mark with a hyphen, which check_points() reports. */
    if (!use_is_live(use) || strcmp(declared->full_name, use->site->full_name) != 0)
        return false;
    if (matches_any(&check->options->allow_missing, declared->full_name))
        return false;
    return name_get(&scope->providers, declared->provider) ||
           name_get(&scope->provider_files, declared->file);
}

static void check_site(struct alias_check *state, const struct script *script, struct scope *scope,
                       const struct use *use)
{
    struct check *check = state->check;
    const struct probe *declared = check_declaration(check, use);

    if (!declared || !needs_alias(check, scope, use, declared))
        return;
    if (!mark_site(state, use) || !name_add(&scope->reported, declared->full_name))
        return;

    struct finding *finding = findings_add(
        check->findings, RULE(MISSING_ALIAS), &script->file->location, declared->full_name,
        "%s is declared %s and is in %s, but has no alias", declared->full_name,
        check_describe_declaration(check, declared), use->binary->location.file);
    findings_set_source(check->findings, finding, declared);
}

static void check_script(struct alias_check *state, const struct script *script)
{
    struct scope scope = {0};

    VEC_EACH (probe, &script->tapset.probes)
        VEC_EACH (point, &probe->points)
            add_to_scope(&scope, &state->check->against, point);
    VEC_EACH (point, &scope.one_point_a_path) {
        struct point every_mark = **point;

        every_mark.provider = NULL;
        every_mark.mark = "*";

        struct resolution result = scripts_resolve(state->scripts, script, &every_mark);
        VEC_EACH (use, &result.matches)
            check_site(state, script, &scope, *use);
    }
    map_free(&scope.providers);
    map_free(&scope.provider_files);
    map_free(&scope.paths);
    map_free(&scope.reported);
    VEC_FREE(&scope.one_point_a_path);
}

void check_aliases(struct scripts *scripts)
{
    struct alias_check state = {.check = scripts->check, .scripts = scripts};

    VEC_EACH (script, &scripts->tapsets)
        if (is_checked(script))
            mark_sites_with_aliases(&state, script);
    VEC_EACH (script, &scripts->tapsets)
        if (is_checked(script))
            check_script(&state, script);
    map_free(&state.with_alias);
}
