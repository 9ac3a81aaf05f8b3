/* Checks that tracers can find each site, and patch it safely. */
#include "verify/checks.h"

#include <inttypes.h>
#include <string.h>

#include "base/order.h"

static int compare_by_address(const void *left, const void *right)
{
    const struct site *a = ((const struct use *)left)->site, *b = ((const struct use *)right)->site;

    if (a->address != b->address)
        return compare_numbers(a->address, b->address);
    return strcmp(a->full_name, b->full_name);
}

static void report_folded(struct check *check, struct use *uses, size_t count)
{
    qsort(uses, count, sizeof *uses, compare_by_address);
    for (size_t i = 1; i < count; i++) {
        const struct site *site = uses[i].site, *other = uses[i - 1].site;

        if (site->place == SITE_ON_NOP && site->address == other->address &&
            strcmp(site->full_name, other->full_name) != 0)
            check_report(check, RULE(FOLDED_PROBES), &uses[i],
                         "shares the address %#" PRIx64 " with %s", site->address,
                         other->full_name);
    }
}

/* Tracers find a site by how far the base section has moved from the address in the note. */
static void report_lost_base(struct check *check, const struct binary *binary)
{
    struct finding *finding =
        findings_add(check->findings, RULE(LOST_BASE), &binary->location, NULL,
                     "the section .stapsdt.base is missing, so gdb sees no probe");
    bool was_linked_with_base = false;

    VEC_EACH (site, &binary->sites)
        was_linked_with_base |= site->base != 0;
    if (was_linked_with_base)
        findings_hint(check->findings, finding,
                      "the section was removed after linking; keep it when you strip the file");
    else if (binary->is_linked_by_gnu_ld)
        findings_hint(check->findings, finding,
                      "the macros that made these probes never write it, as folly's do not; use "
                      "<sys/sdt.h> or sdtkit's header, or pass --ignore lost-base if gdb does not "
                      "matter");
}

static void check_linked(struct check *check, const struct set_file *file,
                         const struct binary *binary)
{
    VEC(struct use) uses = {0};

    VEC_EACH (site, &binary->sites)
        if (set_counts_site(&check->set, binary, site))
            VEC_PUSH(&uses, (struct use){file, binary, site});
    if (!uses.count)
        return;
    if (!binary->has_base)
        report_lost_base(check, binary);
    if (!binary->build_id)
        findings_add(check->findings, RULE(NO_BUILD_ID), &binary->location, NULL,
                     "there is no build-id");
    if (binary->has_shifted_code)
        findings_add(check->findings, RULE(SHIFTED_CODE), &binary->location, NULL,
                     "its code is shifted between the file and memory, so SystemTap fires no "
                     "probe in it");
    report_folded(check, uses.items, uses.count);
    VEC_FREE(&uses);
}

/*
 * Only a site brings in the base section, so a binary with that section has lost its sites. If it
 * has no semaphores, those may have been just the toolchain's, which never have any.
 */
static void check_without_sites(struct check *check, const struct binary *binary)
{
    if (!binary->has_base)
        return;
    findings_add(check->findings,
                 binary->has_semaphore_section ? RULE(STRIPPED_NOTES) : RULE(ORPHANED_BASE),
                 &binary->location, NULL, "it was built with probes, but .note.stapsdt is gone");
}

void check_binaries(struct check *check)
{
    VEC_EACH (file, &check->set.files) {
        VEC_EACH (each, &(*file)->binaries) {
            const struct binary *binary = *each;

            if (binary->note_damage)
                findings_add(check->findings, RULE(DAMAGED_NOTE), &binary->location, NULL, "%s",
                             binary->note_damage);
            else if (!binary->sites.count)
                check_without_sites(check, binary);
            if (binary->swapped_probe)
                findings_add(check->findings, RULE(SWAPPED_ARGUMENTS), &binary->location,
                             binary->swapped_probe,
                             "%s has its arguments in different orders in different objects",
                             binary->swapped_probe);
            if (!binary->is_object)
                check_linked(check, *file, binary);
        }
    }
}

static void report_padded(struct check *check, const struct use *use)
{
    struct finding *finding = check_report(check, RULE(DAMAGED_NOTE), use,
                                           "has a note with bytes after its arguments, so "
                                           "SystemTap and gdb skip its site at %#" PRIx64,
                                           use->site->address);

    findings_hint(check->findings, finding,
                  "whatever writes the note must leave the padding out of its size");
}

/* A declared probe that has only dead sites is left to check_presence(). */
static void report_dead(struct check *check, const struct use *use, bool is_tolerable)
{
    if (is_tolerable) {
        check_report(check, RULE(DEAD_SITE), use, "has a dead site at address %#" PRIx64,
                     use->site->address);
    } else if (!check_declaration(check, use)) {
        struct finding *finding =
            check_report(check, RULE(BAD_SITE), use, "has only a dead site, at address %#" PRIx64,
                         use->site->address);

        findings_hint(check->findings, finding,
                      "the linker discarded its function as unused; if it may be absent, pass "
                      "--allow-missing");
    }
}

/* gdb and SystemTap take a base of 0 at its word, and add the section's address to the site's. */
static bool has_zero_base(const struct use *use)
{
    const struct binary *binary = use->binary;

    return !binary->is_object && binary->has_base && use->site->base == 0;
}

void check_places(struct check *check, const struct use_list *probe)
{
    bool tolerates_dead_sites = !check->is_complete || check_may_be_absent(check, probe->name);

    VEC_EACH (use, &probe->uses)
        tolerates_dead_sites |= use->site->place != SITE_DEAD && use->file->spare != SPARE_OBJECT;
    VEC_EACH (use, &probe->uses) {
        const struct site *site = use->site;

        if (site->is_padded)
            report_padded(check, use);
        if (site->place == SITE_DEAD)
            report_dead(check, use, tolerates_dead_sites);
        else if (site->place != SITE_ON_NOP)
            check_report(check, RULE(BAD_SITE), use, "has a site at %#" PRIx64 ", which is %s",
                         site->address + site->bias,
                         site->place == SITE_NOT_ON_NOP ? "not a nop" : "not in executable code");
        else if (has_zero_base(use))
            check_report(check, RULE(ZERO_BASE), use,
                         "has 0 for the base in its note, so gdb and SystemTap misplace its site "
                         "at %#" PRIx64,
                         site->address);
    }
}
