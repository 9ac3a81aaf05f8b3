/*
 * Checks that a build which was meant to have a tapset ships one, and where stap finds it. Many
 * builds have probes and no tapset on purpose, so this needs a sign that one was meant.
 */
#include "verify/checks.h"

#include <ctype.h>

#include "base/text.h"
#include "verify/scripts.h"

#define SEARCHED_DIRECTORY "/share/systemtap/tapset/"

struct lost_check {
    struct check *check;
    struct scripts *scripts;
    struct map served; /* binaries with an alias in a tapset that stap finds */
};

/* Of its tapset subdirectories, stap enters PATH and those for a runtime, kernel or processor. */
static bool stap_enters(const char *below, const struct arch *arch)
{
    if (text_starts_with(below, "PATH/") || !*arch->stap_name)
        return true;
    for (const char *slash; (slash = strchr(below, '/')); below = slash + 1) {
        AUTO_FREE char *name = xstrndup(below, slash - below);
        bool is_runtime = !strcmp(name, "linux") || !strcmp(name, "dyninst");

        if (!is_runtime && !isdigit((unsigned char)*name) && strcmp(name, arch->stap_name) != 0)
            return false;
    }
    return true;
}

static bool is_system_binary(const char *path)
{
    const char *rest = text_starts_with(path, "/usr/") ? path + strlen("/usr") : path;

    return text_starts_with(rest, "/bin/") || text_starts_with(rest, "/sbin/") ||
           text_starts_with(rest, "/lib");
}

/* For a binary under a prefix of its own, users have to tell stap where to look in any case. */
static bool is_right_place(const struct set_file *tapset, const struct use *use)
{
    const char *path = shipped_path(tapset), *binary = shipped_path(use->file);
    const char *directory = strstr(path, SEARCHED_DIRECTORY);
    bool will_be_installed = !tapset->on_host || tapset->staged_path;

    if (!will_be_installed || !is_system_binary(binary))
        return true;
    if (!directory)
        return false;

    size_t prefix_length = directory - path;
    bool has_same_prefix = prefix_length > 0 && !strncmp(path, binary, prefix_length + 1);
    if (!has_same_prefix && !text_starts_with(path, "/usr" SEARCHED_DIRECTORY))
        return false;
    return stap_enters(directory + strlen(SEARCHED_DIRECTORY), use->binary->arch);
}

static bool stap_finds(const struct script *script, const struct use *use)
{
    return is_right_place(script->file, use) || (script->link && is_right_place(script->link, use));
}

/* Calls `visit` for each site that an alias of the script names, until it returns false. */
static void visit_sites(struct lost_check *state, const struct script *script,
                        bool (*visit)(struct lost_check *, const struct script *,
                                      const struct use *))
{
    VEC_EACH (probe, &script->tapset.probes) {
        if (!script->is_parsed || !probe->names.count)
            continue;
        VEC_EACH (point, &probe->points) {
            struct resolution result = scripts_resolve(state->scripts, script, point);

            VEC_EACH (use, &result.matches)
                if (!visit(state, script, *use))
                    return;
        }
    }
}

static bool note_served(struct lost_check *state, const struct script *script,
                        const struct use *use)
{
    if (set_counts_site(&state->check->set, use->binary, use->site) && stap_finds(script, use))
        file_map_add(&state->served, use->file);
    return true;
}

/* Whoever installs from source may have chosen the directory, but a package's users have not. */
static bool report_misplaced(struct lost_check *state, const struct script *script,
                             const struct use *use)
{
    struct findings *findings = state->check->findings;
    const struct location *location = &script->file->location;
    const struct rule *rule = location->package ? RULE(LOST_TAPSET) : RULE(TAPSET_DIRECTORY);

    if (stap_finds(script, use) || file_map_has(&state->served, use->file))
        return true;

    struct finding *finding = findings_add(
        findings, rule, location, NULL,
        "the tapset for %s is in a directory that stap does not search", shipped_path(use->file));
    findings_hint(findings, finding, "%s", RULE(TAPSET_DIRECTORY)->hint);
    return false;
}

static void report_ghosts(struct check *check)
{
    VEC_EACH (sign, &check->set.tapset_signs) {
        if (sign->kind != FILE_GHOST_SCRIPT || !in_tapset_directory(sign->path))
            continue;
        if (!paths_entry(&check->paths, sign->path))
            findings_add(check->findings, RULE(LOST_TAPSET), &sign->location, NULL,
                         "the tapset is a %%ghost, so the package does not hold it");
    }
}

static bool has_own_sites(const struct set *set)
{
    VEC_EACH (file, &set->files)
        if ((*file)->has_own_sites)
            return true;
    return false;
}

static bool tapset_directory_has_files(const struct set *set)
{
    VEC_EACH (file, &set->files)
        if (strstr((*file)->path, TAPSET_DIRECTORY_NAME "/"))
            return true;
    return false;
}

static const struct tapset_sign *find_sign(const struct set *set, enum file_kind kind)
{
    VEC_EACH (sign, &set->tapset_signs)
        if (sign->kind == kind)
            return sign;
    return NULL;
}

/* For a set in which no tapset works. */
static void report_signs(struct check *check)
{
    const struct set *set = &check->set;
    const struct tapset_sign *promise = find_sign(set, FILE_TAPSET_PROMISE);
    const struct tapset_sign *directory = find_sign(set, FILE_TAPSET_DIRECTORY);

    if (promise)
        findings_add(check->findings, RULE(LOST_TAPSET), &promise->location, NULL,
                     "the package provides %s, but no tapset that stap finds has an alias for "
                     "its probes",
                     promise->path);
    else if (directory && has_own_sites(set) && !tapset_directory_has_files(set))
        findings_add(check->findings, RULE(LOST_TAPSET), &directory->location, NULL,
                     "the tapset directory is empty, although there are probes");
}

void check_lost_tapsets(struct scripts *scripts, bool has_broken_tapset)
{
    struct check *check = scripts->check;
    struct lost_check state = {.check = check, .scripts = scripts};
    const size_t *errors = &check->findings->counts[SEVERITY_ERROR];
    size_t earlier_errors = *errors;

    VEC_EACH (script, &scripts->tapsets)
        visit_sites(&state, script, note_served);
    VEC_EACH (script, &scripts->tapsets)
        if (script->is_generated)
            visit_sites(&state, script, report_misplaced);
    VEC_EACH (script, &scripts->examples)
        visit_sites(&state, script, report_misplaced);
    report_ghosts(check);

    bool is_explained =
        has_broken_tapset || *errors > earlier_errors || check->set.has_excluded_script;
    if (!state.served.count && !is_explained && !scripts->over_limit)
        report_signs(check);
    map_free(&state.served);
}
