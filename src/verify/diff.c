#include "verify/diff.h"

#include "base/glob.h"
#include "base/printable.h"
#include "base/text.h"
#include "verify/baseline.h"
#include "verify/check.h"

static const struct rule removed_probe = {
    "removed-probe", SEVERITY_ERROR, "A probe of the old release is gone",
    "scripts that use it will fail; if that is meant, renew the baseline or pass --allow-missing"};
static const struct rule changed_arguments = {
    "changed-arguments", SEVERITY_ERROR, "A probe's arguments differ in number, order or type",
    "scripts would read wrong values; give the new form a new name, or renew the baseline"};
static const struct rule renamed_argument = {"renamed-argument", SEVERITY_WARNING,
                                             "An argument has another name",
                                             "scripts that use the tapset's variable will fail"};
static const struct rule empty_baseline = {"nothing-to-compare", SEVERITY_WARNING,
                                           "The old side has no probes, so nothing can fail",
                                           "is it the right file, and built with probes?"};
static const struct rule added_probe = {"added-probe", SEVERITY_NOTE, "A probe is new", NULL};

/* What the sites of a probe have in common, as far as scripts can tell. */
struct shape {
    const struct use *first; /* NULL if there is no site */
    size_t fewest, most;
    /* For each argument, a bit for each width and sign that a site has; constants have none. */
    uint64_t forms[MAX_PROBE_ARGUMENTS];
    const struct probe *declaration;
};

struct side {
    const char *path;
    struct set set;
    VEC(const struct arch *) arches;
};

struct comparison {
    struct side old, new;
    const string_list *allow_missing;
    struct findings *findings;
};

static unsigned form_of(const struct operand *operand)
{
    return (operand->size & 15) << 2 | operand->is_float << 1 | operand->is_signed;
}

static const char *describe_form(uint64_t forms, struct arena *arena)
{
    unsigned form = __builtin_ctzll(forms);

    return arena_printf(arena, "%u-byte %s", form >> 2,
                        form & 2   ? "float"
                        : form & 1 ? "signed"
                                   : "unsigned");
}

/* `arch` may be NULL for any. */
static struct shape shape_of(const struct use_list *probe, const struct arch *arch)
{
    struct shape shape = {.fewest = SIZE_MAX};

    for (size_t i = 0; probe && i < probe->uses.count; i++) {
        const struct use *use = &probe->uses.items[i];
        const struct site *site = use->site;
        size_t count = site->operand_count;

        if (!use_is_live(use) || (arch && use->binary->arch != arch))
            continue;
        shape.first = shape.first ? shape.first : use;
        shape.fewest = count < shape.fewest ? count : shape.fewest;
        shape.most = count > shape.most ? count : shape.most;
        if (site->declaration && site->declaration->argument_count == count)
            shape.declaration = site->declaration;
        for (size_t j = 0; j < count && j < MAX_PROBE_ARGUMENTS; j++) {
            const struct operand *operand = &site->operands[j];
            /* With a declaration, even a constant has been converted to its type. */
            bool is_typed = site->declaration && j < site->declaration->argument_count &&
                            site->declaration->arguments[j].kind != ARGUMENT_UNKNOWN;

            if (operand->size && (operand->kind != OPERAND_CONSTANT || is_typed))
                shape.forms[j] |= (uint64_t)1 << form_of(operand);
        }
    }
    return shape;
}

static bool has_arch(const struct side *side, const struct arch *arch)
{
    VEC_EACH (each, &side->arches)
        if (*each == arch)
            return true;
    return false;
}

static void load(struct side *side)
{
    if (is_baseline(side->path))
        baseline_load(&side->set, side->path);
    else
        set_add_path(&side->set, side->path);
    set_index(&side->set, NULL);
    VEC_EACH (probe, &side->set.probes.lists)
        VEC_EACH (use, &(*probe)->uses)
            if (!has_arch(side, use->binary->arch))
                VEC_PUSH(&side->arches, use->binary->arch);
}

static bool is_made_up_name(const char *name)
{
    return text_starts_with(name, "arg") && !name[3 + strspn(name + 3, "0123456789")];
}

static bool names_argument(const struct probe *probe, const char *name)
{
    for (size_t i = 0; i < probe->argument_count; i++)
        if (!strcmp(probe->arguments[i].name, name))
            return true;
    return false;
}

/* Returns what has changed for the worse, or NULL. */
static const char *compare_argument(struct comparison *comparison, const struct shape *old,
                                    const struct shape *new, size_t i)
{
    struct arena *arena = &comparison->new.set.arena;
    bool is_declared = old->declaration && new->declaration &&i <
                                               old->declaration->argument_count &&i <
                                               new->declaration->argument_count;
    const struct arch *from = old->first->binary->arch, *to = new->first->binary->arch;
    bool forms_differ = (from == to || from == &unstated_arch || to == &unstated_arch) &&
                        old->forms[i] && new->forms[i] && !(old->forms[i] & new->forms[i]);

    if (!is_declared)
        return !forms_differ ? NULL
                             : arena_printf(arena, "was %s, and is now %s",
                                            describe_form(old->forms[i], arena),
                                            describe_form(new->forms[i], arena));

    const struct argument *before = &old->declaration->arguments[i];
    const struct argument *after = &new->declaration->arguments[i];
    if (forms_differ || (before->kind != after->kind && before->kind != ARGUMENT_UNKNOWN &&
                         after->kind != ARGUMENT_UNKNOWN))
        return arena_printf(arena, "was '%s', and is now '%s'%s", before->type, after->type,
                            strcmp(before->type, after->type) ? "" : " with another definition");
    if (!strcmp(before->name, after->name) || is_made_up_name(before->name))
        return NULL;
    if (names_argument(new->declaration, before->name))
        return arena_printf(arena, "was %s, which has moved, and is now %s", before->name,
                            after->name);

    const char *probe = new->first->site->full_name;
    findings_add(comparison->findings, &renamed_argument, &new->first->binary->location, probe,
                 "argument %zu of %s was named %s, and is now %s", i + 1, probe, before->name,
                 after->name);
    return NULL;
}

static void compare_shapes(struct comparison *comparison, const struct shape *old,
                           const struct shape *new)
{
    const struct location *location = &new->first->binary->location;
    const char *probe = new->first->site->full_name;

    if (new->fewest < old->fewest || new->most < old->most || new->fewest > old->most) {
        bool by_fewest = new->fewest < old->fewest || new->fewest > old->most;
        size_t before = by_fewest ? old->fewest : old->most;

        findings_add(comparison->findings, &changed_arguments, location, probe,
                     "%s had %zu argument%s, and now has %zu", probe, before, text_plural(before),
                     by_fewest ? new->fewest : new->most);
        return;
    }
    for (size_t i = 0; i < old->most && i < MAX_PROBE_ARGUMENTS; i++) {
        const char *change = compare_argument(comparison, old, new, i);

        if (change)
            findings_add(comparison->findings, &changed_arguments, location, probe,
                         "argument %zu of %s %s", i + 1, probe, change);
    }
}

/* A name that is not UTF-8 comes back from a baseline with escapes. */
static const struct use_list *find_probe(const struct map *by_printable_name, const char *name)
{
    AUTO_BUF printable = {0};

    buf_put_printable(&printable, name);
    return map_get(by_printable_name, buf_text(&printable), printable.length);
}

static struct map index_printable_names(struct set *set)
{
    struct map map = {0};

    VEC_EACH (probe, &set->probes.lists) {
        AUTO_BUF printable = {0};

        buf_put_printable(&printable, (*probe)->name);
        *map_slot(&map, arena_strdup(&set->arena, buf_text(&printable)), printable.length) = *probe;
    }
    return map;
}

static bool has_twins(const struct use_list *probe)
{
    VEC_EACH (use, &probe->uses)
        if (use->file->twin)
            return true;
    return false;
}

/* Taken together, an old build of a file would hide what has changed in a new one. */
static void compare_each_build(struct comparison *comparison, const struct use_list *old_probe,
                               const struct shape *old, const struct use_list *probe,
                               const struct arch *arch)
{
    const struct set_file *twin = twin_without(probe, arch, false);
    struct use_index old_files = {0};

    /* Files may differ among themselves, so each is held to its own past if it has one. */
    VEC_EACH (use, &old_probe->uses)
        use_index_add(&old_files, shipped_path(use->file), *use);
    for (size_t i = 0, count; i < probe->uses.count; i += count) {
        count = uses_in_file(probe, i).count;

        struct shape new =
            shape_of(&(struct use_list){.uses = {probe->uses.items + i, count}}, arch);
        if (!new.first)
            continue;

        struct shape own = shape_of(use_index_find(&old_files, shipped_path(new.first->file)),
                                    old->first->binary->arch);
        compare_shapes(comparison, own.first ? &own : old, &new);
    }
    use_index_free(&old_files);
    if (twin && !matches_any(comparison->allow_missing, probe->name))
        findings_hint(comparison->findings,
                      findings_add(comparison->findings, &removed_probe, &twin->location,
                                   probe->name, "%s is only in another build of this file",
                                   probe->name),
                      "%s", SEVERAL_BUILDS_HINT);
}

/* Each architecture is compared with itself where the new side has it, and else with any. */
static void compare_probe(struct comparison *comparison, const struct use_list *old_probe,
                          const struct use_list *new_probe)
{
    const char *name = old_probe->name;

    findings_subject(comparison->findings, name);
    VEC_EACH (arch, &comparison->old.arches) {
        bool name_arch = comparison->old.arches.count > 1;
        struct shape old = shape_of(old_probe, *arch);
        const struct arch *new_arch = has_arch(&comparison->new, *arch) ? *arch : NULL;
        struct shape new = shape_of(new_probe, new_arch);

        if (old.first && new.first && has_twins(new_probe))
            compare_each_build(comparison, old_probe, &old, new_probe, new_arch);
        else if (old.first && new.first)
            compare_shapes(comparison, &old, &new);
        else if (old.first && !matches_any(comparison->allow_missing, name))
            findings_add(comparison->findings, &removed_probe,
                         &(struct location){.file = comparison->new.path}, name,
                         "%s was removed%s%s", name, name_arch ? " for " : "",
                         name_arch ? (*arch)->name : "");
    }
}

static void compare(struct comparison *comparison)
{
    struct map old_names = index_printable_names(&comparison->old.set);
    struct map new_names = index_printable_names(&comparison->new.set);
    size_t compared = 0, added = 0;

    VEC_EACH (probe, &comparison->old.set.probes.lists) {
        if (shape_of(*probe, NULL).first) {
            compare_probe(comparison, *probe, find_probe(&new_names, (*probe)->name));
            compared++;
        }
    }
    if (!compared)
        findings_add(comparison->findings, &empty_baseline,
                     &(struct location){.file = comparison->old.path}, NULL,
                     "there are no probes to compare");
    VEC_EACH (probe, &comparison->new.set.probes.lists) {
        const struct use *use = shape_of(*probe, NULL).first;

        if (use && !shape_of(find_probe(&old_names, (*probe)->name), NULL).first) {
            findings_add(comparison->findings, &added_probe, &use->binary->location, (*probe)->name,
                         "%s was added", (*probe)->name);
            added++;
        }
    }
    findings_tally(comparison->findings, compared, "compared", "compared");
    findings_tally(comparison->findings, added, "added", "added");
    map_free(&old_names);
    map_free(&new_names);
}

void diff(const char *old_path, const char *new_path, const string_list *allow_missing,
          struct findings *findings)
{
    struct comparison comparison = {{old_path, .set.findings = findings},
                                    {new_path, .set.findings = findings},
                                    allow_missing,
                                    findings};

    load(&comparison.old);
    load(&comparison.new);
    if (findings_status(findings) == 0)
        compare(&comparison);
    set_free(&comparison.old.set);
    set_free(&comparison.new.set);
    VEC_FREE(&comparison.old.arches);
    VEC_FREE(&comparison.new.arches);
}
