/* Whether the probes that should be there are, and no others. */
#include "verify/check.h"

#include "base/text.h"

/* What the binaries of one architecture have of one provider. Each architecture must have all. */
struct carrier {
    const struct binary *binary; /* the first that has a site, or else the first that declares it */
    bool has_several_binaries;
    size_t probe_count;
    const struct use_list *last_counted;
    bool is_declared_in_note;
    struct carrier *next; /* another architecture */
};

struct presence {
    struct check *check;
    struct map carriers; /* by provider */
    struct map reported; /* by architecture and full name */
};

static struct carrier *carrier_for(struct presence *presence, const char *provider,
                                   const struct binary *binary)
{
    struct carrier **link =
        (struct carrier **)map_slot(&presence->carriers, provider, strlen(provider));

    while (*link && (*link)->binary->arch != binary->arch)
        link = &(*link)->next;
    if (!*link) {
        *link = arena_alloc(&presence->check->arena, sizeof **link);
        (*link)->binary = binary;
    }
    return *link;
}

static void find_carriers(struct presence *presence)
{
    const struct set *set = &presence->check->set;

    VEC_EACH (probe, &set->probes.lists) {
        VEC_EACH (use, &(*probe)->uses) {
            if (!use_is_live(use))
                continue;

            struct carrier *carrier = carrier_for(presence, use->site->provider, use->binary);
            carrier->has_several_binaries |= carrier->binary != use->binary;
            carrier->probe_count += carrier->last_counted != *probe;
            carrier->last_counted = *probe;
        }
    }
    VEC_EACH (file, &set->files)
        VEC_EACH (binary, &(*file)->binaries)
            VEC_EACH (probe, &(*binary)->declared.probes)
                carrier_for(presence, (*probe)->provider, *binary)->is_declared_in_note = true;
}

/* For a fault of the set as a whole: its input, if it has only one. */
static const struct location *whole_set(struct check *check)
{
    const struct verify_options *options = check->options;
    struct location *location = arena_alloc(&check->arena, sizeof *location);

    if (options->paths.count + options->roots.count != 1)
        return NULL;
    location->file = options->paths.count ? options->paths.items[0] : options->roots.items[0];
    return location;
}

static void explain_missing(struct findings *findings, struct finding *finding,
                            const struct carrier *carrier, const struct use *remnant)
{
    if (remnant && remnant->site->place == SITE_DEAD)
        findings_hint(findings, finding, "the linker discarded its function from %s as unused",
                      remnant->binary->label);
    else if (remnant)
        findings_hint(findings, finding, "%s has it, but it was lost in linking",
                      remnant->binary->label);
    else if (carrier && carrier->probe_count)
        findings_hint(
            findings, finding,
            "%s%s %zu other probe%s; was the call removed or optimised away? If it may be "
            "absent, mark it @optional or pass --allow-missing",
            carrier->binary->location.file,
            carrier->has_several_binaries ? " and other binaries have" : " has",
            carrier->probe_count, text_plural(carrier->probe_count));
}

static void require_of_twins(struct check *check, const struct probe *probe,
                             const struct use_list *list, const struct arch *arch)
{
    bool is_named =
        map_get(&check->against.by_full_name, probe->full_name, strlen(probe->full_name)) == probe;
    const struct set_file *twin = twin_without(list, arch, !is_named);

    /* One with no probes at all has a finding of its own. */
    if (!twin || !twin->binaries.count)
        return;

    struct finding *finding =
        findings_add(check->findings, RULE(MISSING_PROBE), &twin->location, probe->full_name,
                     "%s is declared %s but is only in another build of this file",
                     probe->full_name, check_describe_declaration(check, probe));
    finding_set_source(check, finding, probe);
    findings_hint(check->findings, finding, "%s", SEVERAL_BUILDS_HINT);
}

static void require(struct presence *presence, const struct probe *probe,
                    const struct carrier *carrier, bool name_arch)
{
    struct check *check = presence->check;
    const struct arch *arch = carrier ? carrier->binary->arch : NULL;
    const struct use_list *list = use_index_find(&check->set.probes, probe->full_name);
    const struct use *remnant = NULL;
    const char *key =
        arena_printf(&check->arena, "%s %s", arch ? arch->name : "", probe->full_name);
    void **reported = map_slot(&presence->reported, key, strlen(key));

    if (*reported || check_may_be_absent(check, probe->full_name))
        return;
    *reported = presence;
    for (size_t i = 0; list && i < list->uses.count; i++) {
        const struct use *use = &list->uses.items[i];

        if (arch && use->binary->arch != arch)
            continue;
        if (use_is_live(use)) {
            require_of_twins(check, probe, list, arch);
            return;
        }
        remnant = use;
    }

    const struct location *place = carrier ? &carrier->binary->location : NULL;
    struct location location = {.package = place ? place->package : NULL};
    if (place && !place->package)
        location.file = place->file;

    struct finding *finding =
        findings_add(check->findings, RULE(MISSING_PROBE), place ? &location : whole_set(check),
                     probe->full_name, "%s is declared %s but is in no %s%sbinary",
                     probe->full_name, check_describe_declaration(check, probe),
                     name_arch && arch ? arch->name : "", name_arch ? " " : "");
    finding_set_source(check, finding, probe);
    explain_missing(check->findings, finding, carrier, remnant);
}

static const struct carrier *first_carrier(const struct presence *presence, const char *provider)
{
    return map_get(&presence->carriers, provider, strlen(provider));
}

static void require_declared(struct presence *presence)
{
    const struct check *check = presence->check;

    VEC_EACH (probe, &check->against.probes) {
        const struct carrier *first = first_carrier(presence, (*probe)->provider);

        if (!first)
            require(presence, *probe, NULL, false);
        for (const struct carrier *carrier = first; carrier; carrier = carrier->next)
            require(presence, *probe, carrier, first->next != NULL);
    }
    VEC_EACH (file, &check->set.files)
        VEC_EACH (binary, &(*file)->binaries)
            VEC_EACH (probe, &(*binary)->declared.probes)
                require(presence, *probe, carrier_for(presence, (*probe)->provider, *binary),
                        first_carrier(presence, (*probe)->provider)->next != NULL);
}

static void report_undeclared(struct presence *presence, const struct use_list *probe)
{
    struct check *check = presence->check;
    const struct use *use = probe->uses.items;
    size_t length = strlen(probe->name);
    bool is_expected = check->options->against.count && !provider_is_toolchain(use->site->provider);

    for (const struct carrier *carrier = first_carrier(presence, use->site->provider); carrier;
         carrier = carrier->next)
        is_expected |= carrier->is_declared_in_note;
    if (!is_expected || map_get(&check->against.by_full_name, probe->name, length))
        return;
    if (set_names_provider(&check->set, use->site->provider) ||
        !map_get(&check->in_notes.by_full_name, probe->name, length))
        check_report(check, RULE(UNDECLARED_PROBE), use, "is not declared");
}

static void report_no_probes(struct check *check)
{
    const struct set *set = &check->set;
    bool has_toolchain_probes = false;

    VEC_EACH (probe, &set->probes.lists)
        VEC_EACH (use, &(*probe)->uses)
            if (use->site->place != SITE_DEAD)
                return;
    VEC_EACH (file, &set->files)
        VEC_EACH (binary, &(*file)->binaries)
            has_toolchain_probes |= (*binary)->sites.count && !set->probes.lists.count;

    struct finding *finding = findings_add(
        check->findings, RULE(NO_PROBES), whole_set(check), NULL, "no probes in %zu %s%s",
        set->code_count, set->code_count == 1 ? "binary" : "binaries",
        has_toolchain_probes ? ", apart from those that the toolchain links in" : "");
    if (!set->code_count)
        findings_hint(check->findings, finding, "%s",
                      set->debug_count ? "separate debug files do not count; name what is shipped"
                                       : "is this the right package or directory?");
}

/* Builds with probes on and off are easily globbed together, and the first would hide the second.
 */
static void report_bare_twins(struct check *check)
{
    struct map seen = {0};

    VEC_EACH (probe, &check->set.probes.lists) {
        VEC_EACH (use, &(*probe)->uses) {
            const char *path = use->file->staged_path ? use->file->staged_path : use->file->path;
            void **slot = map_slot(&seen, path, strlen(path));

            for (const struct path_entry *twin = *slot ? NULL : paths_entry(&check->paths, path);
                 twin; twin = twin->next)
                if (twin->file->kind == FILE_CODE && !twin->file->binaries.count)
                    findings_add(check->findings, RULE(NO_PROBES), &twin->file->location, NULL,
                                 "no probes, although %s has some", use->binary->label);
            *slot = check;
        }
    }
    map_free(&seen);
}

void check_presence(struct check *check)
{
    struct presence presence = {.check = check};

    report_no_probes(check);
    report_bare_twins(check);
    find_carriers(&presence);
    require_declared(&presence);
    VEC_EACH (probe, &check->set.probes.lists)
        report_undeclared(&presence, *probe);
    map_free(&presence.carriers);
    map_free(&presence.reported);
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
        findings_add(check->findings, RULE(NO_BINARIES), whole_set(check), NULL,
                     "there is no binary to check");
}
