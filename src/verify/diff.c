#include "verify/diff.h"

#include <sys/stat.h>

#include "base/glob.h"
#include "base/printable.h"
#include "verify/baseline.h"
#include "verify/provider-side.h"
#include "verify/rules.h"
#include "verify/shapes.h"
#include "verify/twins.h"

/* One of the two paths, as it was read. */
struct input {
    const char *path;
    bool is_provider_file;
    struct model model; /* empty unless it is one */
    struct set set;
};

#define AUTO_INPUT __attribute__((cleanup(input_free))) struct input

struct side {
    const struct set *set;
    const struct model *model; /* empty unless the side is a provider file */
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

static const struct model no_declarations;

static bool has_arch(const struct side *side, const struct arch *arch)
{
    VEC_EACH (each, &side->arches)
        if (*each == arch)
            return true;
    return false;
}

/* A site takes the spelling that `declared` has for its probe, if any. */
static void index_side(struct side *side, const struct model *declared)
{
    VEC_EACH (probe, &side->set->probes.lists) {
        VEC_EACH (use, &(*probe)->uses) {
            const struct probe *known = model_find(declared, use->site->provider, use->site->name);
            AUTO_BUF name = {0};

            buf_put_printable(&name, known ? known->full_name : use->site->full_name);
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

/* A build may lack an @optional probe, but a provider file that drops one has removed it. */
static bool is_optional(const struct comparison *comparison, const struct pair *pair)
{
    const struct probe *probe = name_get(&comparison->old.model->by_full_name, pair->name);

    return probe && probe->optional && !comparison->new.model->probes.count;
}

static void compare_pair(struct comparison *comparison, const struct pair *pair)
{
    struct shape old = shape_of(uses_of(pair->old), pair->old_arch);
    struct shape new = shape_of(uses_of(pair->new), pair->new_arch);
    bool may_be_removed =
        matches_any(comparison->allow_missing, pair->name) || is_optional(comparison, pair);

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

        struct location location = use_location(use);
        findings_add(comparison->findings, DIFF_RULE(ADDED_PROBE), &location, use->site->full_name,
                     "%s was added", use->site->full_name);
    }
    return count;
}

static void compare(struct comparison *comparison)
{
    struct findings *findings = comparison->findings;

    index_side(&comparison->old, comparison->new.model);
    index_side(&comparison->new, comparison->old.model);

    size_t compared = compare_old_probes(comparison);
    if (!compared)
        findings_add(findings, DIFF_RULE(NOTHING_TO_COMPARE), comparison->old_location, NULL,
                     "there are no probes to compare");
    findings_tally(findings, compared, "compared", "compared");
    findings_tally(findings, report_added_probes(comparison), "added", "added");
    free_side(&comparison->old);
    free_side(&comparison->new);
}

static void input_free(struct input *input)
{
    set_free(&input->set);
    model_free(&input->model);
}

/* An empty file is more likely a baseline whose command failed. */
static bool is_provider_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_size > 0 && !is_baseline(path) &&
           !is_for_scanner(path);
}

static void read_input(struct input *input, const struct load_options *load)
{
    struct set *set = &input->set;
    const size_t *failures = &set->findings->counts[SEVERITY_TROUBLE];
    size_t earlier_failures = *failures;
    struct location location = {.file = input->path};
    AUTO_ERROR error = {0};

    input->is_provider_file = is_provider_file(input->path);
    if (input->is_provider_file) {
        if (!model_load(&input->model, input->path, load, &error))
            findings_add_failure(set->findings, &location, &error);
        return;
    }
    if (is_baseline(input->path))
        baseline_load(set, input->path);
    else
        set_add_path(set, input->path);
    if (set->code_count || *failures > earlier_failures)
        return;
    error_set(&error, NULL, "holds no binary, so there is nothing to compare");
    error_hint(&error, "name a binary, a package, a directory of them, a provider file, or a "
                       "baseline from 'sdtkit list --format=json'; diff does not compare traces");
    findings_add_failure(set->findings, &location, &error);
}

/* `other_set` and `other_model` are those of the other side. */
static void index_input(struct input *input, const struct set *other_set,
                        const struct model *other_model)
{
    if (input->is_provider_file)
        provider_side_add(&input->set, input->path, &input->model, other_set);
    set_index(&input->set, input->is_provider_file ? &input->model : other_model, &no_declarations);
}

static void compare_with(const struct input *old, struct side new,
                         const struct location *new_location, const string_list *allow_missing)
{
    struct comparison comparison = {
        .old = {.set = &old->set, .model = &old->model},
        .new = new,
        .old_location = &(struct location){.file = old->path},
        .new_location = new_location,
        .allow_missing = allow_missing,
        .findings = new.set->findings,
    };

    /* What seems removed or added may only be unread. */
    if (!comparison.findings->counts[SEVERITY_TROUBLE])
        compare(&comparison);
}

void diff(const char *old_path, const char *new_path, const struct load_options *load,
          const string_list *allow_missing, struct findings *findings)
{
    AUTO_INPUT old = {old_path, .set.findings = findings};
    AUTO_INPUT new = {new_path, .set.findings = findings};

    findings->main_input = new_path;
    read_input(&old, load);
    read_input(&new, load);
    index_input(&old, &new.set, &new.model);
    index_input(&new, &old.set, &old.model);
    compare_with(&old, (struct side){&new.set, .model = &new.model},
                 &(struct location){.file = new_path}, allow_missing);
}

void diff_with_set(const char *old_path, const struct load_options *load, const struct set *new,
                   const struct location *whole_set, const string_list *allow_missing)
{
    AUTO_INPUT old = {old_path, .set = {new->findings, .excluded = new->excluded}};

    read_input(&old, load);
    index_input(&old, new, &no_declarations);
    compare_with(&old, (struct side){new, .model = &no_declarations}, whole_set, allow_missing);
}
