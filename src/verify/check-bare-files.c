/* Checks for a set, or a file in it, that is left without any probe. */
#include "verify/checks.h"

static bool has_attachable_site(const struct set *set)
{
    VEC_EACH (probe, &set->probes.lists)
        VEC_EACH (use, &(*probe)->uses)
            if (use->site->place != SITE_DEAD)
                return true;
    return false;
}

static bool has_only_toolchain_sites(const struct set *set)
{
    VEC_EACH (file, &set->files)
        VEC_EACH (binary, &(*file)->binaries)
            if ((*binary)->sites.count)
                return !set->probes.lists.count;
    return false;
}

static void report_bare_set(struct check *check)
{
    const struct set *set = &check->set;
    struct finding *finding = findings_add(
        check->findings, RULE(NO_PROBES), check_whole_set(check), NULL, "no probes in %zu %s%s",
        set->code_count, set->code_count == 1 ? "binary" : "binaries",
        has_only_toolchain_sites(set) ? ", apart from those that the toolchain links in" : "");

    if (!set->code_count)
        findings_hint(check->findings, finding, "%s",
                      set->debug_count ? "separate debug files do not count; name what is shipped"
                                       : "is this the right package or directory?");
}

/* Unit tests often link in the program's own code, and would then hide that it has no probes. */
static void report_probes_only_in_tests(struct check *check)
{
    const struct set_file *test = NULL;
    bool has_other_code = false;

    VEC_EACH (probe, &check->set.probes.lists) {
        VEC_EACH (use, &(*probe)->uses) {
            if (!use_is_live(use))
                continue;
            if (!use->file->is_test)
                return;
            test = use->file;
        }
    }
    VEC_EACH (file, &check->set.files)
        has_other_code |= (*file)->kind == FILE_CODE && !(*file)->is_test;
    if (!test || !has_other_code)
        return;

    const struct rule *rule = check->against.probes.count ? RULE(NO_PROBES) : RULE(BARE_COPY);
    struct finding *finding =
        findings_add(check->findings, rule, check_whole_set(check), NULL,
                     "only tests such as %s have probes", test->location.file);
    findings_hint(check->findings, finding,
                  "was the rest built with probes off? If the probes belong to the tests, name "
                  "their directory by itself");
}

static void report_bare_file(struct check *check, const struct rule *rule,
                             const struct set_file *bare, const struct set_file *other)
{
    struct finding *finding =
        findings_add(check->findings, rule, &bare->location, NULL,
                     "no probes, although %s has some", other->binaries.items[0]->label);

    findings_hint(check->findings, finding, "%s", RULE(BARE_COPY)->hint);
}

/* Builds with probes on and off are easily named together by one glob. */
static void report_bare_twins(struct check *check, struct map *reported)
{
    struct map seen_paths = {0};

    VEC_EACH (probe, &check->set.probes.lists) {
        VEC_EACH (use, &(*probe)->uses) {
            const struct set_file *file = use->file;

            if (!name_add(&seen_paths, shipped_path(file)))
                continue;
            for (const struct set_file *twin = file->twin; twin && twin != file;
                 twin = twin->twin) {
                bool is_bare = file->has_own_sites ? file_is_bare(twin) : !twin->binaries.count;

                if (is_bare && file_map_add(reported, twin))
                    report_bare_file(check, RULE(NO_PROBES), twin, file);
            }
        }
    }
    map_free(&seen_paths);
}

/*
 * That two files are copies is only inferred from their names. So this is an error only if a
 * declaration requires the probes, and otherwise a warning.
 */
static void report_bare_copies(struct check *check, const struct map *reported)
{
    struct map with_expected = {0}, with_declared = {0};

    VEC_EACH (probe, &check->set.probes.lists) {
        if (check_may_be_absent(check, (*probe)->name))
            continue;
        VEC_EACH (use, &(*probe)->uses) {
            file_map_add(&with_expected, use->file);
            if (check_declaration(check, use))
                file_map_add(&with_declared, use->file);
        }
    }
    VEC_EACH (file, &check->set.files) {
        if (!file_is_bare(*file) || file_map_has(reported, *file))
            continue;

        const struct set_file *copy = copies_find_with_probes(&check->set.copies, *file);
        if (copy && file_map_has(&with_declared, copy))
            report_bare_file(check, RULE(NO_PROBES), *file, copy);
        else if (copy && file_map_has(&with_expected, copy))
            report_bare_file(check, RULE(BARE_COPY), *file, copy);
    }
    map_free(&with_expected);
    map_free(&with_declared);
}

void check_bare_files(struct check *check)
{
    struct map reported = {0};

    if (!has_attachable_site(&check->set))
        report_bare_set(check);
    report_probes_only_in_tests(check);
    report_bare_twins(check, &reported);
    report_bare_copies(check, &reported);
    map_free(&reported);
}
