/* Whether tracers can find each site, and patch it safely. */
#include "verify/check.h"

#include <inttypes.h>
#include <string.h>

static int compare_by_address(const void *left, const void *right)
{
    const struct site *a = ((const struct use *)left)->site, *b = ((const struct use *)right)->site;

    return a->address != b->address ? (a->address > b->address ? 1 : -1)
                                    : strcmp(a->full_name, b->full_name);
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
        findings_add(check->findings, RULE(LOST_BASE), &binary->location, NULL,
                     "the section .stapsdt.base is missing, so gdb sees no probe");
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

/* Only a site brings in the base section. The toolchain's own probes have no semaphores. */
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
            if (!binary->is_object)
                check_linked(check, *file, binary);
        }
    }
}

void check_places(struct check *check, const struct use_list *probe)
{
    bool lives = !check->is_complete || check_may_be_absent(check, probe->name);

    VEC_EACH (use, &probe->uses)
        lives |= use_is_live(use);
    VEC_EACH (use, &probe->uses) {
        const struct site *site = use->site;

        if (site->is_padded)
            findings_hint(check->findings,
                          check_report(check, RULE(DAMAGED_NOTE), use,
                                       "has a note with bytes after its arguments, so SystemTap "
                                       "and gdb skip its site at %#" PRIx64,
                                       site->address),
                          "whatever writes the note must leave the padding out of its size");
        if (site->place == SITE_NOT_ON_NOP || site->place == SITE_OUTSIDE_CODE)
            check_report(check, RULE(BAD_SITE), use, "has a site at %#" PRIx64 ", which is %s",
                         site->address + site->bias,
                         site->place == SITE_NOT_ON_NOP ? "not a nop" : "not in executable code");
        else if (site->place == SITE_DEAD && lives)
            check_report(check, RULE(DEAD_SITE), use, "has a dead site at address %#" PRIx64,
                         site->address);
        else if (site->place == SITE_DEAD && !check_declaration(check, use))
            findings_hint(check->findings,
                          check_report(check, RULE(BAD_SITE), use,
                                       "has only a dead site, at address %#" PRIx64, site->address),
                          "the linker discarded its function as unused; if it may be absent, pass "
                          "--allow-missing");
    }
}
