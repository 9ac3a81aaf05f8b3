/* Finds the tapsets in the set, and checks that each of their probes can be used. */
#include "verify/check.h"

#include "base/text.h"
#include "scan/contents.h"
#include "verify/points.h"

struct script {
    const struct set_file *file;
    struct tapset tapset;
    bool is_parsed;
    bool is_ours; /* so each binary in it was named as one that carries the probes */
    struct script_error error;
};

/* An optional point whose binary has nothing of its provider. */
struct lack {
    const struct point *point;
    struct resolution result;
};

struct tapset_check {
    struct check *check;
    struct macros library;
    VEC(struct script) scripts;
    struct resolver resolver;
    struct map package_arches;
    struct map linked_in;     /* by path: scripts that a link in a tapset directory leads to */
    struct map bare_targets;  /* by provider and path: those reported */
    VEC(struct lack) lacking; /* in the script that is being checked */
    struct map carriers;      /* by path: the binaries that have any provider of that script */
};

static bool in_tapset_directory(const struct set_file *file)
{
    return strstr(file->path, "/tapset/") || strstr(file->path, "/tapsets/");
}

static bool is_example(const struct set_file *file)
{
    return !file->is_argument &&
           (strstr(file->path, "/share/doc/") || strstr(file->path, "/systemtap/examples/") ||
            text_starts_with(file->path, "/usr/src/debug/"));
}

static bool is_macro_library(const struct set_file *file)
{
    return text_ends_with(file->path, ".stpm");
}

static const char *package_of(const struct set_file *file)
{
    return file->location.package ? file->location.package : "";
}

/* That of the binaries in the same package, or else of any. */
static const char *arch_for(const struct tapset_check *state, const struct set_file *file)
{
    const char *package = package_of(file);
    const struct binary *binary = map_get(&state->package_arches, package, strlen(package));

    if (!binary)
        binary = map_get(&state->package_arches, "", 0);
    return binary ? binary->arch->stap_name : "x86_64";
}

static void survey_file(struct tapset_check *state, const struct set_file *file)
{
    file_list targets = {0};

    if (file->binaries.count) {
        const char *package = package_of(file);

        *map_slot(&state->package_arches, package, strlen(package)) = file->binaries.items[0];
        *map_slot(&state->package_arches, "", 0) = file->binaries.items[0];
    }
    if (file->kind == FILE_LINK && is_script_name(file->path) && in_tapset_directory(file) &&
        !is_example(file))
        paths_resolve(&state->check->paths, file->staged_path ? file->staged_path : file->path,
                      &targets);
    VEC_EACH (target, &targets)
        *map_slot(&state->linked_in, (*target)->path, strlen((*target)->path)) = state;
    VEC_FREE(&targets);
}

static bool has_mark_alias(const struct tapset *tapset)
{
    VEC_EACH (probe, &tapset->probes)
        VEC_EACH (point, &probe->points)
            if (probe->names.count && point->mark)
                return true;
    return false;
}

/* Elsewhere than in a tapset directory, a .stp file may be a user's script or a CAD model. */
static void read_script(struct tapset_check *state, const struct set_file *file)
{
    struct script script = {.file = file};
    const char *text = buf_text(&file->script), *arch = arch_for(state, file);
    bool is_tapset = file->is_argument || (in_tapset_directory(file) && !is_example(file)) ||
                     map_get(&state->linked_in, file->path, strlen(file->path));

    if (file->script_is_too_large) {
        script.error = (struct script_error){"larger than the limit of 16 MiB", .is_limit = true};
    } else if (is_macro_library(file)) {
        script_tokens tokens = {0};

        script.is_parsed = script_expand(text, file->script.length, &state->library, NULL, arch,
                                         &tokens, &script.error);
        VEC_FREE(&tokens);
    } else if (is_tapset || !is_example(file)) {
        script.is_parsed = tapset_parse(&script.tapset, text, file->script.length, &state->library,
                                        arch, &script.error);
    }
    script.is_ours = strstr(text, "sdtkit-source: ") != NULL;
    if (is_tapset || has_mark_alias(&script.tapset))
        VEC_PUSH(&state->scripts, script);
    else
        tapset_free(&script.tapset);
}

static void find_tapsets(struct tapset_check *state)
{
    const struct set *set = &state->check->set;

    VEC_EACH (file, &set->files)
        survey_file(state, *file);
    for (int macros_first = 1; macros_first >= 0; macros_first--)
        VEC_EACH (file, &set->files)
            if ((*file)->kind == FILE_SCRIPT && is_macro_library(*file) == macros_first)
                read_script(state, *file);
}

static struct location location_in(const struct script *script, unsigned line, unsigned column)
{
    return (struct location){script->file->location.package, script->file->location.file, NULL,
                             line, column};
}

static const char *describe_probe(struct check *check, const struct tapset_probe *probe)
{
    return probe->names.count ? arena_printf(&check->arena, "the alias %s", probe->names.items[0])
                              : "a probe";
}

static const char *describe_fault(struct check *check, const struct resolution *result)
{
    const struct point *point = &result->point;
    const char *path = result->path;
    struct arena *arena = &check->arena;

    switch (result->state) {
    case POINT_UNKNOWN_MACRO:
        return arena_printf(arena, "depends on %s, so it was not checked", point->unknown_macro);
    case POINT_NO_MARK:
        return arena_printf(arena, "names the mark %s%s%s, which %s%s",
                            point->provider ? point->provider : "", point->provider ? ":" : "",
                            point->mark, path ? path : "no binary has",
                            path ? " does not have" : "");
    case POINT_NO_PROVIDER:
        return arena_printf(arena, "names the provider %s, which %s does not have", point->provider,
                            path);
    case POINT_NOT_A_BINARY:
        return arena_printf(arena, "names %s, which is not a program or a shared library", path);
    case POINT_LINK_LOOP:
        return arena_printf(arena, "names %s, which leads into a loop of links", path);
    case POINT_VARIABLE:
        return arena_printf(arena, "names %s, which has an unexpanded variable", path);
    default:
        return arena_printf(arena, "names %s, which is not among the files", path);
    }
}

static const struct rule *rule_for(enum point_state state)
{
    return state == POINT_UNKNOWN_MACRO ? RULE(TAPSET_UNCHECKED)
           : state == POINT_NO_MARK     ? RULE(TAPSET_MARK)
           : state == POINT_NO_PROVIDER ? RULE(TAPSET_PROVIDER)
           : state == POINT_VARIABLE    ? RULE(TAPSET_VARIABLE)
                                        : RULE(TAPSET_PATH);
}

/* A site of the point's mark in any binary, or NULL. */
static const struct use *find_elsewhere(struct tapset_check *state, const struct point *point)
{
    struct point anywhere = {"", true, .provider = point->provider, .mark = point->mark};

    return resolver_resolve(&state->resolver, &anywhere).fewest;
}

static void report_point(struct tapset_check *state, const struct script *script,
                         const struct tapset_probe *probe, const struct point *point,
                         const struct resolution *result, const struct rule *rule)
{
    struct check *check = state->check;
    struct location location = location_in(script, point->line, point->column);
    const struct use *elsewhere = find_elsewhere(state, &result->point);
    struct finding *finding =
        findings_add(check->findings, rule, &location, NULL, "%s %s", describe_probe(check, probe),
                     describe_fault(check, result));

    if (elsewhere && rule != RULE(TAPSET_VARIABLE) && rule != RULE(TAPSET_UNCHECKED))
        findings_hint(check->findings, finding, "%s has the probe; %s",
                      elsewhere->binary->location.file,
                      rule == RULE(TAPSET_PATH) ? rule->hint : "should the alias name that file?");
}

/* Without a provider, the point is taken to mean that of its binary. */
static bool may_be_absent(struct tapset_check *state, const struct resolution *result)
{
    struct point any_mark = result->point;

    if (result->state != POINT_NO_MARK &&
        !(result->state == POINT_NO_PROVIDER && any_mark.is_optional))
        return false;
    any_mark.mark = "*";

    const struct use *other =
        any_mark.provider ? NULL : resolver_resolve(&state->resolver, &any_mark).fewest;
    const char *provider = other ? other->site->provider : any_mark.provider;
    AUTO_FREE char *full_name = xasprintf("%s:%s", provider ? provider : "", result->point.mark);
    return check_may_be_absent(state->check, full_name);
}

static bool is_defined_elsewhere(struct tapset_check *state, const struct tapset_probe *probe)
{
    return probe->names.count &&
           resolver_resolve(&state->resolver, &(struct point){.name = probe->names.items[0]})
                   .state <= POINT_FOREIGN;
}

/* "?" excuses an absent binary, but not when the probe is shipped under another path. */
static void report_dead_optional(struct tapset_check *state, const struct script *script,
                                 const struct tapset_probe *probe, const struct point *point,
                                 const struct resolution *result)
{
    bool has_wrong_path =
        result->state > POINT_NO_PROVIDER && find_elsewhere(state, &result->point);

    if (!may_be_absent(state, result) && !is_defined_elsewhere(state, probe))
        report_point(state, script, probe, point, result,
                     has_wrong_path ? RULE(TAPSET_PATH) : RULE(TAPSET_OPTIONAL));
}

static void report_argument(struct check *check, const struct script *script,
                            const struct tapset_probe *probe, const struct site *site)
{
    struct location location = location_in(script, probe->argument_line, probe->argument_column);

    findings_add(check->findings, RULE(TAPSET_ARGUMENT), &location, NULL,
                 "%s reads $arg%u, but %s has %zu argument%s", describe_probe(check, probe),
                 probe->last_argument, site->full_name, site->operand_count,
                 text_plural(site->operand_count));
}

static void report_shifted(struct check *check, const struct script *script,
                           const struct tapset_probe *probe, const struct point *point,
                           const struct binary *binary)
{
    struct location location = location_in(script, point->line, point->column);

    findings_add(check->findings, RULE(TAPSET_SHIFTED), &location, NULL,
                 "%s can never fire, since the code of %s is shifted", describe_probe(check, probe),
                 binary->location.file);
}

/* "?" is there since probes are spread over the binaries, and would hide one that has lost all. */
static void report_bare_target(struct tapset_check *state, const struct script *script,
                               const struct lack *lack, const struct rule *rule)
{
    struct check *check = state->check;
    const struct resolution *result = &lack->result;
    struct location location = location_in(script, lack->point->line, lack->point->column);
    const char *key = arena_printf(&check->arena, "%s %s", result->point.provider, result->path);
    void **reported = map_slot(&state->bare_targets, key, strlen(key));

    if (*reported || may_be_absent(state, result))
        return;
    *reported = state;
    findings_hint(check->findings,
                  findings_add(check->findings, rule, &location, NULL,
                               "%s should carry probes of %s, but has none", result->path,
                               result->point.provider),
                  "%s", RULE(BARE_TARGET)->hint);
}

/* A binary with no probes may be sound if it would have had one that this build leaves out. */
static bool leaves_out_a_probe(struct tapset_check *state)
{
    VEC_EACH (each, &state->lacking)
        if (may_be_absent(state, &each->result) && !find_elsewhere(state, &each->result.point))
            return true;
    return false;
}

/* A provider file may hold several providers, and a binary needs only one of them. */
static void report_bare_targets(struct tapset_check *state, const struct script *script)
{
    const struct rule *rule = leaves_out_a_probe(state) ? RULE(BARE_TARGET) : RULE(TAPSET_PROVIDER);

    VEC_EACH (each, &state->lacking)
        if (!map_get(&state->carriers, each->result.path, strlen(each->result.path)))
            report_bare_target(state, script, each, rule);
    VEC_FREE(&state->lacking);
    map_free(&state->carriers);
}

static void check_probe(struct tapset_check *state, const struct script *script,
                        const struct tapset_probe *probe)
{
    const struct point *nearest_point = NULL;
    struct resolution nearest = {0};
    bool is_settled = false, lacks_argument = false;

    VEC_EACH (point, &probe->points) {
        struct resolution result = resolver_resolve(&state->resolver, point);
        /* What another alias brings is reported where that one is defined. */
        bool is_own = point->is_process || point->unknown_macro || point->library ||
                      (point->mark && result.state <= POINT_NO_PROVIDER);
        bool is_excused = point->is_optional && result.state != POINT_VARIABLE &&
                          result.state != POINT_UNKNOWN_MACRO;

        if (state->resolver.is_exhausted)
            return;
        if (result.fewest && result.fewest->site->operand_count < probe->last_argument &&
            !lacks_argument) {
            report_argument(state->check, script, probe, result.fewest->site);
            lacks_argument = true;
        }
        if (result.fewest && result.fewest->binary->has_shifted_code && point->is_process &&
            result.path)
            report_shifted(state->check, script, probe, point, result.fewest->binary);
        if (script->is_ours && result.path && result.state < POINT_NO_PROVIDER)
            *map_slot(&state->carriers, result.path, strlen(result.path)) = state;
        if (result.state == POINT_LIVE && point->is_sufficient)
            return;
        if (result.state > POINT_FOREIGN && is_own && is_excused) {
            if (script->is_ours && result.state == POINT_NO_PROVIDER)
                VEC_PUSH(&state->lacking, (struct lack){point, result});
            if (!nearest_point || result.state < nearest.state)
                nearest_point = point, nearest = result;
            continue;
        }
        is_settled = true;
        if (result.state > POINT_FOREIGN && is_own && !may_be_absent(state, &result))
            report_point(state, script, probe, point, &result, rule_for(result.state));
    }
    if (!is_settled && nearest_point)
        report_dead_optional(state, script, probe, nearest_point, &nearest);
}

static void check_script(struct tapset_check *state, const struct script *script)
{
    struct check *check = state->check;
    struct location location = location_in(script, script->error.line, script->error.column);
    AUTO_ERROR error = {0};

    findings_subject(check->findings, location_label(&script->file->location, &check->arena));
    if (script->is_parsed && !script->file->script.length) {
        findings_add(check->findings, RULE(TAPSET_EMPTY), &location, NULL, "the tapset is empty");
    } else if (script->is_parsed && check->is_complete && !state->resolver.is_exhausted) {
        VEC_EACH (probe, &script->tapset.probes)
            check_probe(state, script, probe);
        report_bare_targets(state, script);
        if (state->resolver.is_exhausted)
            error_set(&error, NULL, "resolving the probe points takes more steps than the limit");
    } else if (script->error.is_limit) {
        error_set(&error, NULL, "%s", script->error.message);
    } else if (!script->is_parsed) {
        findings_add(check->findings, RULE(TAPSET_SYNTAX), &location, NULL, "%s",
                     script->error.message);
    }
    if (error.message)
        findings_add_failure(check->findings, &location, &error);
}

size_t check_tapsets(struct check *check)
{
    struct tapset_check state = {check, .resolver = {&check->set, &check->paths}};

    find_tapsets(&state);
    if (state.scripts.count)
        resolver_start(&state.resolver);
    VEC_EACH (script, &state.scripts)
        VEC_EACH (probe, &script->tapset.probes)
            resolver_add_aliases(&state.resolver, probe);
    VEC_EACH (script, &state.scripts) {
        if (check->options->none)
            findings_add(check->findings, RULE(UNEXPECTED_TAPSET), &script->file->location, NULL,
                         "this is a tapset, but there should be none");
        else
            check_script(&state, script);
    }

    size_t count = state.scripts.count;
    VEC_EACH (script, &state.scripts)
        tapset_free(&script->tapset);
    VEC_FREE(&state.scripts);
    resolver_free(&state.resolver);
    macros_free(&state.library);
    map_free(&state.package_arches);
    map_free(&state.linked_in);
    map_free(&state.bare_targets);
    return count;
}
