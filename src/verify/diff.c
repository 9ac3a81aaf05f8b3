#include "verify/diff.h"

#include "base/glob.h"
#include "base/printable.h"
#include "verify/baseline.h"
#include "verify/rules.h"
#include "verify/shapes.h"
#include "verify/twins.h"

struct side {
    const struct set *set;
    /* By the names as a baseline writes them, with escapes for bytes that are not UTF-8. */
    struct use_index probes;
    VEC(const struct arch *) arches; /* those with probes */
    struct arena arena;
};

struct comparison {
    struct side old, new;
    const struct location *old_location, *new_location;
    const string_list *allow_missing;
    struct findings *findings;
};

/* The sites of one probe on both sides, for one processor. */
struct pair {
    const char *name;
    const struct use_list *old, *new;
    const struct arch *old_arch;
    const struct arch *new_arch; /* the same, or NULL for any if the new side does not have it */
};

static bool has_arch(const struct side *side, const struct arch *arch)
{
    VEC_EACH (each, &side->arches)
        if (*each == arch)
            return true;
    return false;
}

static void index_side(struct side *side)
{
    VEC_EACH (probe, &side->set->probes.lists) {
        VEC_EACH (use, &(*probe)->uses) {
            AUTO_BUF name = {0};

            buf_put_printable(&name, use->site->full_name);
            use_index_add(&side->probes, arena_strdup(&side->arena, buf_text(&name)), *use);
            if (!has_arch(side, use->binary->arch))
                VEC_PUSH(&side->arches, use->binary->arch);
        }
    }
}

static void free_side(struct side *side)
{
    use_index_free(&side->probes);
    VEC_FREE(&side->arches);
    arena_free(&side->arena);
}

/* Returns NULL if there is none, or if `probe` is NULL. */
static const struct use *first_live_use(const struct use_list *probe)
{
    return shape_of(uses_of(probe), NULL).first;
}

static bool has_twins(const struct use_list *probe)
{
    VEC_EACH (use, &probe->uses)
        if (use->file->twin)
            return true;
    return false;
}

/* Taken together, an old build of a file would hide what has changed in a new one. */
static void compare_each_build(struct comparison *comparison, const struct pair *pair,
                               const struct shape *old)
{
    struct use_index old_by_path = {0};

    VEC_EACH (use, &pair->old->uses)
        use_index_add(&old_by_path, shipped_path(use->file), *use);
    for (size_t i = 0; i < pair->new->uses.count; i += uses_in_file(pair->new, i).count) {
        struct shape new = shape_of(uses_in_file(pair->new, i), pair->new_arch);

        if (!new.first)
            continue;

        /* Files may differ among themselves, so each is compared with its own old build if any. */
        const struct use_list *own = use_index_find(&old_by_path, shipped_path(new.first->file));
        struct shape own_old = shape_of(uses_of(own), pair->old_arch);
        shapes_compare(own_old.first ? &own_old : old, &new, comparison->findings);
    }
    use_index_free(&old_by_path);
}

static size_t count_paths(const struct use_list *probe, const struct arch *arch)
{
    struct map paths = {0};
    size_t count = 0;

    VEC_EACH (use, &probe->uses)
        if (use_is_live_on(use, arch))
            count += name_add(&paths, shipped_path(use->file));
    map_free(&paths);
    return count;
}

/*
 * Returns a file that had the probe and now has no probes at all, or NULL. A probe may move to
 * another file, so this is a loss only if fewer files have the probe than before.
 */
static const struct set_file *find_emptied_file(const struct comparison *comparison,
                                                const struct pair *pair)
{
    const struct arch *arch = pair->old_arch;

    if (count_paths(pair->new, arch) >= count_paths(pair->old, arch))
        return NULL;
    VEC_EACH (use, &pair->old->uses) {
        if (!use_is_live_on(use, arch))
            continue;

        const struct set_file *bare =
            copies_find_bare(&comparison->new.set->copies, use->file, arch);
        if (bare)
            return bare;
    }
    return NULL;
}

/* For a probe that the new side still has somewhere. */
static void report_hidden_removal(struct comparison *comparison, const struct pair *pair)
{
    struct findings *findings = comparison->findings;
    const struct rule *rule = DIFF_RULE(REMOVED_PROBE);
    const struct set_file *twin = twin_without(pair->new, pair->new_arch, ANY_TWIN);
    const struct set_file *emptied = find_emptied_file(comparison, pair);

    if (twin) {
        struct finding *finding =
            findings_add(findings, rule, &twin->location, pair->name,
                         "%s is only in another build of this file", pair->name);

        findings_hint(findings, finding, "%s", SEVERAL_BUILDS_HINT);
    } else if (emptied) {
        findings_add(findings, rule, &emptied->location, pair->name,
                     "%s was removed from this file, which now has no probes", pair->name);
    }
}

static void report_removal(struct comparison *comparison, const struct pair *pair)
{
    bool names_arch = comparison->old.arches.count > 1;

    findings_add(comparison->findings, DIFF_RULE(REMOVED_PROBE), comparison->new_location,
                 pair->name, "%s was removed%s%s", pair->name, names_arch ? " for " : "",
                 names_arch ? pair->old_arch->name : "");
}

static void compare_pair(struct comparison *comparison, const struct pair *pair)
{
    struct shape old = shape_of(uses_of(pair->old), pair->old_arch);
    struct shape new = shape_of(uses_of(pair->new), pair->new_arch);
    bool may_be_removed = matches_any(comparison->allow_missing, pair->name);

    if (!old.first)
        return;
    if (!new.first) {
        if (!may_be_removed)
            report_removal(comparison, pair);
        return;
    }
    if (has_twins(pair->new))
        compare_each_build(comparison, pair, &old);
    else
        shapes_compare(&old, &new, comparison->findings);
    if (!may_be_removed)
        report_hidden_removal(comparison, pair);
}

/* Returns how many probes the old side has. */
static size_t compare_old_probes(struct comparison *comparison)
{
    size_t count = 0;

    VEC_EACH (probe, &comparison->old.probes.lists) {
        const struct use *use = first_live_use(*probe);

        if (!use)
            continue;
        count++;

        struct pair pair = {.name = use->site->full_name,
                            .old = *probe,
                            .new = use_index_find(&comparison->new.probes, (*probe)->name)};
        findings_subject(comparison->findings, pair.name);
        VEC_EACH (arch, &comparison->old.arches) {
            pair.old_arch = *arch;
            pair.new_arch = has_arch(&comparison->new, *arch) ? *arch : NULL;
            compare_pair(comparison, &pair);
        }
    }
    return count;
}

/* Returns how many there are. */
static size_t report_added_probes(struct comparison *comparison)
{
    size_t count = 0;

    VEC_EACH (probe, &comparison->new.probes.lists) {
        const struct use *use = first_live_use(*probe);

        if (!use || first_live_use(use_index_find(&comparison->old.probes, (*probe)->name)))
            continue;
        count++;
        findings_add(comparison->findings, DIFF_RULE(ADDED_PROBE), &use->binary->location,
                     use->site->full_name, "%s was added", use->site->full_name);
    }
    return count;
}

static void compare(struct comparison *comparison)
{
    struct findings *findings = comparison->findings;

    index_side(&comparison->old);
    index_side(&comparison->new);

    size_t compared = compare_old_probes(comparison);
    if (!compared)
        findings_add(findings, DIFF_RULE(NOTHING_TO_COMPARE), comparison->old_location, NULL,
                     "there are no probes to compare");
    findings_tally(findings, compared, "compared", "compared");
    findings_tally(findings, report_added_probes(comparison), "added", "added");
    free_side(&comparison->old);
    free_side(&comparison->new);
}

static void read_side(struct set *set, const char *path)
{
    const size_t *failures = &set->findings->counts[SEVERITY_TROUBLE];
    size_t earlier_failures = *failures;
    const struct model no_declarations = {0};
    AUTO_ERROR error = {0};

    if (is_baseline(path))
        baseline_load(set, path);
    else
        set_add_path(set, path);
    set_index(set, &no_declarations, &no_declarations);
    if (set->code_count || *failures > earlier_failures)
        return;
    error_set(&error, NULL, "holds no binary, so there is nothing to compare");
    error_hint(&error, "name a binary, a package, a directory of them, or a baseline from "
                       "'sdtkit list --format=json'; diff does not compare traces");
    findings_add_failure(set->findings, &(struct location){.file = path}, &error);
}

static void compare_sets(const struct set *old, const char *old_path, const struct set *new,
                         const struct location *new_location, const string_list *allow_missing)
{
    struct comparison comparison = {
        .old.set = old,
        .new.set = new,
        .old_location = &(struct location){.file = old_path},
        .new_location = new_location,
        .allow_missing = allow_missing,
        .findings = new->findings,
    };

    /* What seems removed or added may only be unread. */
    if (!new->findings->counts[SEVERITY_TROUBLE])
        compare(&comparison);
}

void diff(const char *old_path, const char *new_path, const string_list *allow_missing,
          struct findings *findings)
{
    AUTO_SET old = {.findings = findings};
    AUTO_SET new = {.findings = findings};

    findings->main_input = new_path;
    read_side(&old, old_path);
    read_side(&new, new_path);
    compare_sets(&old, old_path, &new, &(struct location){.file = new_path}, allow_missing);
}

void diff_with_set(const char *old_path, const struct set *new, const struct location *whole_set,
                   const string_list *allow_missing)
{
    AUTO_SET old = {.findings = new->findings, .excluded = new->excluded};

    read_side(&old, old_path);
    compare_sets(&old, old_path, new, whole_set, allow_missing);
}
