/* Checks that the usdt: points of bpftrace scripts name probes and arguments that exist. */
#include "verify/checks.h"

#include <fnmatch.h>

#include "base/text.h"
#include "verify/bpftrace-script.h"
#include "verify/scripts.h"
#include "verify/targets.h"

struct script_check {
    struct check *check;
    struct work_limit limit;
    struct targets targets;
    struct use_index names; /* live sites, by name without the provider */
    struct map providers;
    const struct set_file *file; /* the script that is being checked */
};

static void index_sites(struct script_check *state)
{
    VEC_EACH (file, &state->check->set.files) {
        VEC_EACH (binary, &(*file)->binaries) {
            VEC_EACH (site, &(*binary)->sites) {
                if (site->place == SITE_DEAD || (*binary)->is_object)
                    continue;
                use_index_add(&state->names, site->name, (struct use){*file, *binary, site});
                if (!provider_is_toolchain(site->provider))
                    name_add(&state->providers, site->provider);
            }
        }
    }
}

/* Returns NULL for a point that may apply to any binary. */
static const struct target *find_target(struct script_check *state, const char *path)
{
    if (!path || !strcmp(path, "*"))
        return NULL;

    const struct target *target = targets_find(&state->targets, path, false);
    if (target->count || *path == '/')
        return target;
    /* A library may go by "libshop". A relative path depends on where the script is run. */
    return targets_find(&state->targets, basename(path), true);
}

/* NULL matches all. */
static bool part_matches(const char *pattern, const char *text)
{
    if (!pattern)
        return true;
    return strchr(pattern, '*') ? fnmatch(pattern, text, 0) == 0 : !strcmp(pattern, text);
}

static const struct use *with_fewer_arguments(const struct use *best, const struct use *other)
{
    return !best || other->site->operand_count < best->site->operand_count ? other : best;
}

static const struct use *search_uses(struct script_check *state, struct uses uses,
                                     const struct usdt_point *point, const struct target *target,
                                     const struct use *best)
{
    if (!work_spend(&state->limit, uses.count))
        return best;
    VEC_EACH (use, &uses) {
        bool is_in_target = !target || target_has_file(target, use->file);

        if (is_in_target && part_matches(point->provider, use->site->provider) &&
            part_matches(point->name, use->site->name))
            best = with_fewer_arguments(best, use);
    }
    return best;
}

/* Returns the matching site with the fewest arguments, or NULL. `target` may be NULL for any. */
static const struct use *find_site(struct script_check *state, const struct usdt_point *point,
                                   const struct target *target)
{
    const struct use *best = NULL;

    if (!strchr(point->name, '*'))
        return search_uses(state, uses_of(use_index_find(&state->names, point->name)), point,
                           target, NULL);
    VEC_EACH (list, &state->names.lists)
        if (!work_is_over_limit(&state->limit))
            best = search_uses(state, uses_of(*list), point, target, best);
    return best;
}

static struct location locate(const struct script_check *state, struct script_place place)
{
    struct location location = state->file->location;

    location.line = place.line;
    location.column = place.column;
    return location;
}

static const char *probe_of(struct check *check, const struct usdt_point *point)
{
    return arena_printf(&check->arena, "%s:%s", point->provider ? point->provider : "*",
                        point->name);
}

/* A package may ship scripts for other packages' programs, as bpftrace itself does. */
static bool is_foreign(struct script_check *state, const struct usdt_point *point,
                       const struct target *target)
{
    if (state->file->is_argument || (target && target->count))
        return false;
    if (point->provider)
        return !name_get(&state->providers, point->provider);
    return strchr(point->name, '*') || !find_site(state, point, NULL);
}

static void report_path(struct script_check *state, const struct usdt_point *point)
{
    struct findings *findings = state->check->findings;
    struct location location = locate(state, point->place);
    const struct use *elsewhere = find_site(state, point, NULL);
    struct finding *finding =
        findings_add(findings, RULE(SCRIPT_PATH), &location, NULL,
                     "%s names %s, which is not among the binaries", point->text, point->path);

    if (elsewhere)
        findings_hint(findings, finding, "%s has the probe; %s", elsewhere->binary->location.file,
                      RULE(SCRIPT_PATH)->hint);
}

/* `found` has the probes that other points of the clause find. */
static void report_miss(struct script_check *state, const struct bpftrace_script *script,
                        const struct usdt_point *point, const struct map *found)
{
    struct check *check = state->check;
    const struct target *target = find_target(state, point->path);
    const char *probe = probe_of(check, point);
    struct location location = locate(state, point->place);

    if (is_foreign(state, point, target) || (target && target->state == POINT_ALTERNATIVE))
        return;
    if (target && !target->count) {
        report_path(state, point);
        return;
    }

    bool is_excused = script->allows_missing_probes || name_get(found, probe) ||
                      check_may_be_absent(check, probe);
    if (!is_excused)
        findings_add(check->findings, RULE(SCRIPT_PROBE), &location, NULL,
                     "%s names a probe that %s", point->text,
                     target ? "its binary does not have" : "no binary has");
}

static void check_arguments_exist(struct script_check *state, const struct usdt_clause *clause,
                                  const struct site *site)
{
    struct location location = locate(state, clause->argument_place);

    if (site->operand_count < clause->arguments_needed)
        findings_add(state->check->findings, RULE(SCRIPT_ARGUMENT), &location, NULL,
                     "the script reads arg%zu, but %s has %zu argument%s",
                     clause->arguments_needed - 1, site->full_name, site->operand_count,
                     text_plural(site->operand_count));
}

static void check_clause(struct script_check *state, const struct bpftrace_script *script,
                         const struct usdt_clause *clause)
{
    VEC(const struct usdt_point *) misses = {0};
    struct map found = {0};
    const struct use *fewest = NULL;

    VEC_EACH (point, &clause->points) {
        struct location location = locate(state, point->place);

        if (point->is_malformed)
            findings_add(state->check->findings, RULE(SCRIPT_PROBE), &location, NULL,
                         "%s is not of the form usdt:PATH:PROVIDER:PROBE", point->text);
        if (!point->name)
            continue;

        const struct use *use = find_site(state, point, find_target(state, point->path));
        if (use) {
            name_add(&found, probe_of(state->check, point));
            fewest = with_fewer_arguments(fewest, use);
        } else {
            VEC_PUSH(&misses, point);
        }
    }
    VEC_EACH (point, &misses)
        if (!work_is_over_limit(&state->limit))
            report_miss(state, script, *point, &found);
    if (fewest)
        check_arguments_exist(state, clause, fewest->site);
    VEC_FREE(&misses);
    map_free(&found);
}

/* Returns whether the file counts as a script for static probes. */
static bool check_script(struct script_check *state, const struct set_file *file)
{
    struct check *check = state->check;
    struct bpftrace_script script = {0};
    bool was_over_limit = work_is_over_limit(&state->limit);

    if (file->script_is_too_large) {
        check_report_limit(check, &file->location, "larger than the limit of 16 MiB");
        return false;
    }
    state->file = file;
    bpftrace_script_read(&script, buf_text(&file->script));

    bool has_points = script.clauses.count > 0;
    if (has_points)
        findings_subject(check->findings, location_label(&file->location, &check->arena));
    else if (file->is_argument)
        findings_add(check->findings, RULE(SCRIPT_EMPTY), &file->location, NULL,
                     "the script has no usdt: point");
    VEC_EACH (clause, &script.clauses)
        check_clause(state, &script, clause);
    if (!was_over_limit && work_is_over_limit(&state->limit))
        check_report_limit(check, &file->location,
                           "resolving the probe points takes more steps than the limit");
    bpftrace_script_free(&script);
    return has_points;
}

size_t check_bpftrace_scripts(struct check *check)
{
    struct script_check state = {
        .check = check,
        .targets = {.set = &check->set, .paths = &check->paths, .limit = &state.limit},
    };
    size_t count = 0;

    VEC_EACH (file, &check->set.files) {
        if ((*file)->kind != FILE_BPFTRACE_SCRIPT || script_is_example(*file))
            continue;
        if (!state.file && !state.names.lists.count)
            index_sites(&state);
        count += check_script(&state, *file);
    }
    targets_free(&state.targets);
    use_index_free(&state.names);
    map_free(&state.providers);
    return count;
}
