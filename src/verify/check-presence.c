/* Checks that the declared probes are there, and no others. */
#include "verify/checks.h"

#include "base/text.h"
#include "verify/twins.h"

/* What the binaries for one processor have of one provider. Each processor must have all of it. */
struct provider_build {
    const struct binary *binary; /* the first that has a site, or else the first that declares it */
    bool has_several_binaries;
    size_t probe_count;
    const struct use_list *last_counted;
    bool is_declared_in_note;
    struct provider_build *next; /* the same provider for another processor */
};

struct presence {
    struct check *check;
    struct map builds;   /* by provider */
    struct map required; /* processors and full names that have been checked */
};

static const struct provider_build *first_build(const struct presence *presence,
                                                const char *provider)
{
    return name_get(&presence->builds, provider);
}

/* Adds the build if it is new. */
static struct provider_build *build_for(struct presence *presence, const char *provider,
                                        const struct binary *binary)
{
    struct provider_build **link = (struct provider_build **)name_slot(&presence->builds, provider);

    while (*link && (*link)->binary->arch != binary->arch)
        link = &(*link)->next;
    if (!*link) {
        *link = arena_alloc(&presence->check->arena, sizeof **link);
        (*link)->binary = binary;
    }
    return *link;
}

static void find_builds(struct presence *presence)
{
    const struct set *set = &presence->check->set;

    VEC_EACH (probe, &set->probes.lists) {
        VEC_EACH (use, &(*probe)->uses) {
            if (!use_is_live(use))
                continue;

            const struct probe *declared = check_declaration(presence->check, use);
            const char *provider = declared ? declared->provider : use->site->provider;
            struct provider_build *build = build_for(presence, provider, use->binary);

            build->has_several_binaries |= build->binary != use->binary;
            build->probe_count += build->last_counted != *probe;
            build->last_counted = *probe;
        }
    }
    VEC_EACH (file, &set->files)
        VEC_EACH (binary, &(*file)->binaries)
            VEC_EACH (probe, &(*binary)->declared.probes)
                build_for(presence, (*probe)->provider, *binary)->is_declared_in_note = true;
}

/* `remnant` is a site of the probe that does not count, or NULL. */
static void explain_missing(struct findings *findings, struct finding *finding,
                            const struct provider_build *build, const struct use *remnant)
{
    if (remnant && remnant->site->place == SITE_DEAD)
        findings_hint(findings, finding, "the linker discarded its function from %s as unused",
                      remnant->binary->label);
    else if (remnant && remnant->file->spare == SPARE_TEST_COPY)
        findings_hint(findings, finding, "only the test copy %s has it", remnant->binary->label);
    else if (remnant)
        findings_hint(findings, finding, "%s has it, but it was lost in linking",
                      remnant->binary->label);
    else if (build && build->probe_count)
        findings_hint(
            findings, finding,
            "%s%s %zu other probe%s; was the call removed or optimised away? If it may be "
            "absent, mark it @optional or pass --allow-missing",
            build->binary->location.file,
            build->has_several_binaries ? " and other binaries have" : " has", build->probe_count,
            text_plural(build->probe_count));
}

static void report_missing(struct presence *presence, const struct probe *probe,
                           const struct provider_build *build, const struct use *remnant)
{
    struct check *check = presence->check;
    const struct location *location = check_whole_set(check);
    struct location package_or_file = {0};
    const char *what = "binary";

    if (build) {
        package_or_file.package = build->binary->location.package;
        if (!package_or_file.package)
            package_or_file.file = build->binary->location.file;
        location = &package_or_file;
        if (first_build(presence, probe->provider)->next)
            what = arena_printf(&check->arena, "%s binary", build->binary->arch->name);
    }

    struct finding *finding =
        findings_add(check->findings, RULE(MISSING_PROBE), location, probe->full_name,
                     "%s is declared %s but is in no %s", probe->full_name,
                     check_describe_declaration(check, probe), what);
    findings_set_source(check->findings, finding, probe);
    explain_missing(check->findings, finding, build, remnant);
}

static void require_of_twins(struct check *check, const struct probe *probe,
                             const struct use_list *list, const struct arch *arch)
{
    bool is_from_against = name_get(&check->against.by_full_name, probe->full_name) == probe;
    const struct set_file *twin =
        twin_without(list, arch, is_from_against ? ANY_TWIN : DECLARING_TWIN);

    /* check_bare_files() reports a twin that has no probes at all. */
    if (!twin || !twin->binaries.count)
        return;

    struct finding *finding =
        findings_add(check->findings, RULE(MISSING_PROBE), &twin->location, probe->full_name,
                     "%s is declared %s but is only in another build of this file",
                     probe->full_name, check_describe_declaration(check, probe));
    findings_set_source(check->findings, finding, probe);
    findings_hint(check->findings, finding, "%s", SEVERAL_BUILDS_HINT);
}

/* `build` is NULL if no binary has anything of the probe's provider. */
static void require(struct presence *presence, const struct probe *probe,
                    const struct provider_build *build)
{
    struct check *check = presence->check;
    const struct arch *arch = build ? build->binary->arch : NULL;
    const struct use_list *list = use_index_find(&check->set.probes, probe->full_name);
    const struct uses uses = uses_of(list);
    const struct use *remnant = NULL;
    const char *key =
        arena_printf(&check->arena, "%s %s", build ? arch->name : "", probe->full_name);

    if (!name_add(&presence->required, key) || check_may_be_absent(check, probe->full_name))
        return;
    VEC_EACH (use, &uses) {
        if (build && use->binary->arch != arch)
            continue;
        if (use_is_live(use)) {
            require_of_twins(check, probe, list, arch);
            return;
        }
        remnant = use;
    }
    report_missing(presence, probe, build, remnant);
}

static void require_declared(struct presence *presence)
{
    const struct check *check = presence->check;

    VEC_EACH (probe, &check->against.probes) {
        const struct provider_build *first = first_build(presence, (*probe)->provider);

        if (!first)
            require(presence, *probe, NULL);
        for (const struct provider_build *build = first; build; build = build->next)
            require(presence, *probe, build);
    }
    VEC_EACH (file, &check->set.files)
        VEC_EACH (binary, &(*file)->binaries)
            VEC_EACH (probe, &(*binary)->declared.probes)
                require(presence, *probe, build_for(presence, (*probe)->provider, *binary));
}

static bool expects_declarations(const struct presence *presence, const char *provider)
{
    for (const struct provider_build *build = first_build(presence, provider); build;
         build = build->next)
        if (build->is_declared_in_note)
            return true;
    return presence->check->options->against.count && !provider_is_toolchain(provider);
}

static void report_undeclared(struct presence *presence, const struct use_list *probe)
{
    struct check *check = presence->check;
    const struct use *use = probe->uses.items;
    const char *provider = use->site->provider;
    /* Where a provider file has the provider, a note that says otherwise is out of date. */
    bool trusts_notes = !set_names_provider(&check->set, provider);
    bool is_declared = name_get(&check->against.by_full_name, probe->name) ||
                       (trusts_notes && name_get(&check->in_notes.by_full_name, probe->name));

    if (!is_declared && expects_declarations(presence, provider))
        check_report(check, RULE(UNDECLARED_PROBE), use, "is not declared");
}

void check_presence(struct check *check)
{
    struct presence presence = {.check = check};

    find_builds(&presence);
    require_declared(&presence);
    VEC_EACH (probe, &check->set.probes.lists)
        report_undeclared(&presence, *probe);
    map_free(&presence.builds);
    map_free(&presence.required);
}

void check_absence(struct check *check)
{
    VEC_EACH (probe, &check->set.probes.lists)
        for (size_t i = 0; i < (*probe)->uses.count; i += uses_in_file(*probe, i).count)
            check_report(check, RULE(UNEXPECTED_PROBE), &(*probe)->uses.items[i],
                         "is built in, but there should be no probes");
    VEC_EACH (file, &check->set.files)
        VEC_EACH (binary, &(*file)->binaries)
            if ((*binary)->note_damage)
                findings_add(check->findings, RULE(DAMAGED_NOTE), &(*binary)->location, NULL, "%s",
                             (*binary)->note_damage);
    if (check->is_complete && !check->set.code_count)
        findings_add(check->findings, RULE(NO_BINARIES), check_whole_set(check), NULL,
                     "there is no binary to check");
}
