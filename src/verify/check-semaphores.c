/*
 * Checks semaphores. A probe behind _ENABLED() fires only if the counter that the tracer raises is
 * the one that the code tests.
 */
#include "verify/checks.h"

#include <inttypes.h>

#include "base/order.h"
#include "base/text.h"
#include "scan/semaphore.h"

/* The semaphore symbols of the set. Each key is made by key_for(), from an owner and a name. */
struct survey {
    struct check *check;
    struct map symbols;        /* the owner is a binary */
    struct map second_symbols; /* the same, for a name that a binary defines at two addresses */
    /* The owner is a file. It is NULL for a file without sites, such as the object from dtrace -G,
     * which may be linked with any library. */
    struct map defined_in_objects;
};

static const char *key_for(struct survey *survey, const void *owner, const char *name)
{
    return arena_printf(&survey->check->arena, "%p %s", owner, name);
}

static void index_symbols(struct survey *survey, const struct binary *binary,
                          const struct set_file *owner)
{
    VEC_EACH (symbol, &binary->semaphore_symbols) {
        const char *key = key_for(survey, binary, symbol->name);
        const struct semaphore_symbol *first = name_get(&survey->symbols, key);

        if (!first)
            *name_slot(&survey->symbols, key) = symbol;
        else if (first->defined && symbol->defined && first->address != symbol->address)
            *name_slot(&survey->second_symbols, key) = symbol;
        if (binary->is_object && symbol->defined) {
            key = key_for(survey, owner, symbol->name);
            *name_slot(&survey->defined_in_objects, key) = symbol;
        }
    }
}

static void index_file(struct survey *survey, const struct set_file *file)
{
    bool has_sites = false;

    VEC_EACH (binary, &file->binaries)
        has_sites |= (*binary)->sites.count > 0;
    VEC_EACH (binary, &file->binaries)
        index_symbols(survey, *binary, has_sites ? file : NULL);
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return compare_numbers(a, b);
}

static bool is_unnamed(const struct binary *binary, uint64_t address)
{
    return binary->unnamed_semaphores.count &&
           bsearch(&address, binary->unnamed_semaphores.items, binary->unnamed_semaphores.count,
                   sizeof address, compare_addresses);
}

/* A loose object has yet to be linked, but a static library must define its own semaphores. */
static bool lacks_definition(struct survey *survey, const struct use *use)
{
    const struct map *defined = &survey->defined_in_objects;
    const char *symbol = use->site->semaphore_symbol;

    if (!use->binary->location.member || !survey->check->is_complete)
        return false;
    return !name_get(defined, key_for(survey, use->file, symbol)) &&
           !name_get(defined, key_for(survey, NULL, symbol));
}

/* Returns whether it has reported a fault. */
static bool report_place(struct survey *survey, const struct use *use)
{
    struct check *check = survey->check;
    const struct site *site = use->site;
    const struct rule *rule = RULE(SEMAPHORE_READ_ONLY);
    const char *fault;

    switch (site->semaphore_place) {
    case SEMAPHORE_NOWHERE:
        rule = RULE(SEMAPHORE_MISSING);
        fault = "is in no loaded section";
        break;
    case SEMAPHORE_READ_ONLY:
        fault = "is not writable";
        break;
    case SEMAPHORE_ZERO_FILLED:
        fault = "is in zero-filled memory, where the kernel cannot raise it";
        break;
    case SEMAPHORE_MAPPED_TWICE:
        rule = RULE(SEMAPHORE_SHARED_PAGE);
        fault = "is on a page that two writable segments map";
        break;
    case SEMAPHORE_EXTERNAL:
        if (!lacks_definition(survey, use))
            return false;
        check_report(check, RULE(SEMAPHORE_MISSING), use, "needs %s, which no member defines",
                     site->semaphore_symbol);
        return true;
    default:
        return false;
    }
    check_report(check, rule, use, "has its semaphore at %#" PRIx64 ", which %s",
                 site->semaphore + site->bias, fault);
    return true;
}

/* `named` is the address that the probe's notes give for its semaphore, or 0. */
static void check_against_symbol(struct survey *survey, const struct use *use, uint64_t named)
{
    struct check *check = survey->check;
    const char *name =
        arena_printf(&check->arena, "%s_%s" SEMAPHORE_SUFFIX, use->site->provider, use->site->name);
    const char *key = key_for(survey, use->binary, name);
    const struct semaphore_symbol *symbol = name_get(&survey->symbols, key);

    if (!symbol)
        return;
    if (named && name_get(&survey->second_symbols, key)) {
        check_report(check, RULE(SEMAPHORE_DUPLICATED), use, "has several symbols named %s", name);
    } else if (named && symbol->defined && symbol->address != named) {
        check_report(check, RULE(SEMAPHORE_MISSING), use,
                     "has its semaphore at %#" PRIx64 ", but %s is at %#" PRIx64, named, name,
                     symbol->address);
    } else if (!named && !symbol->defined) {
        check_report(check, RULE(SEMAPHORE_MISSING), use,
                     "has no semaphore in its note, as %s is not defined in this binary", name);
    } else if (!named && is_unnamed(use->binary, symbol->address)) {
        bool is_sure = use->binary->code_was_searched;

        check_report(check, is_sure ? RULE(SEMAPHORE_MISSING) : RULE(SEMAPHORE_UNUSED), use,
                     "has no semaphore in its note, but the code %s %s",
                     is_sure ? "tests" : "may test", name);
    }
}

/* One site that names the semaphore is enough, as tracers attach to all the sites of a probe. */
static void check_probe(struct survey *survey, struct uses uses)
{
    const struct use *live = NULL;
    uint64_t named = 0;

    VEC_EACH (use, &uses) {
        uint64_t address = use->site->semaphore ? use->site->semaphore + use->site->bias : 0;

        if (use->site->place == SITE_DEAD)
            continue;
        if (report_place(survey, use))
            return;
        if (use->binary->is_object)
            continue;
        if (named && address && address != named) {
            check_report(survey->check, RULE(SEMAPHORE_DUPLICATED), use,
                         "has semaphores at both %#" PRIx64 " and %#" PRIx64, named, address);
            return;
        }
        if (address)
            named = address;
        live = use;
    }
    if (live)
        check_against_symbol(survey, live, named);
}

/*
 * sdtkit's header defines a semaphore for each probe, even one without a site, and pads between
 * providers. So a binary that was built with it may have semaphores that no note names.
 */
static bool may_have_spare_semaphores(const struct binary *binary)
{
    struct map sited = {0};

    VEC_EACH (site, &binary->sites)
        if (site->declaration)
            name_add(&sited, site->full_name);

    size_t explained = binary->code_was_searched ? sited.count : 0;
    map_free(&sited);
    return binary->declared.probes.count > explained;
}

/* For a stripped binary, in which we cannot tell which probes the semaphores belong to. */
static void report_unnamed(struct survey *survey, const struct binary *binary)
{
    size_t count = binary->unnamed_semaphores.count;

    VEC_EACH (symbol, &binary->semaphore_symbols)
        if (is_unnamed(binary, symbol->address))
            return;
    if (!count || may_have_spare_semaphores(binary))
        return;
    findings_add(survey->check->findings,
                 binary->code_was_searched ? RULE(SEMAPHORE_MISSING) : RULE(SEMAPHORE_UNUSED),
                 &binary->location, NULL,
                 "%s %zu semaphore%s that no note names, the first at %#" PRIx64,
                 binary->code_was_searched ? "the code tests" : "it has", count, text_plural(count),
                 binary->unnamed_semaphores.items[0]);
}

void check_semaphores(struct check *check)
{
    struct survey survey = {.check = check};

    VEC_EACH (file, &check->set.files)
        index_file(&survey, *file);
    VEC_EACH (probe, &check->set.probes.lists)
        for (size_t i = 0; i < (*probe)->uses.count; i += uses_in_binary(*probe, i).count)
            check_probe(&survey, uses_in_binary(*probe, i));
    VEC_EACH (file, &check->set.files)
        VEC_EACH (binary, &(*file)->binaries)
            report_unnamed(&survey, *binary);
    map_free(&survey.symbols);
    map_free(&survey.second_symbols);
    map_free(&survey.defined_in_objects);
}
