/* Checks that the arguments of sites match their declarations, and that tracers can read them. */
#include "verify/checks.h"

#include <inttypes.h>

#include "base/text.h"
#include "scan/declarations.h"
#include "verify/tracers.h"

static void check_counts(struct check *check, struct uses uses)
{
    const struct use *first = NULL;

    VEC_EACH (use, &uses) {
        const struct probe *probe = check_declaration(check, use);
        size_t count = use->site->operand_count;

        if (use->site->place == SITE_DEAD)
            continue;
        if (probe && count != probe->argument_count) {
            check_report(check, RULE(ARGUMENT_COUNT), use,
                         "has %zu argument%s at %#" PRIx64 ", but is declared with %zu %s", count,
                         text_plural(count), use->site->address, probe->argument_count,
                         check_describe_declaration(check, probe));
            return;
        }
        if (probe)
            continue;
        if (first && count != first->site->operand_count) {
            check_report(check, RULE(UNEVEN_SITES), use,
                         "has %zu argument%s at %#" PRIx64 ", but %zu at %#" PRIx64, count,
                         text_plural(count), use->site->address, first->site->operand_count,
                         first->site->address);
            return;
        }
        if (!first)
            first = use;
    }
}

/* Returns 0 where the width does not matter. A constant reads the same at any width. */
static unsigned known_width(const struct use *use, size_t index)
{
    const struct site *site = use->site;

    if (site->place == SITE_DEAD || index >= site->operand_count ||
        site->operands[index].kind == OPERAND_CONSTANT)
        return 0;
    return site->operands[index].size;
}

static void check_width(struct check *check, struct uses uses, size_t index)
{
    const struct use *first = NULL;

    VEC_EACH (use, &uses) {
        const struct probe *probe = check_declaration(check, use);
        unsigned width = known_width(use, index);

        if (!width || (probe && probe->argument_count != use->site->operand_count))
            continue;
        if (probe) {
            const struct argument *argument = &probe->arguments[index];
            unsigned declared = argument_width(argument, use->binary->arch->pointer_size);

            if (!declared || declared == width)
                continue;
            check_report(check, RULE(ARGUMENT_WIDTH), use,
                         "has %u byte%s for argument %zu at %#" PRIx64 ", but '%s' has %u", width,
                         text_plural(width), index + 1, use->site->address, argument->type,
                         declared);
            return;
        }
        if (first && width != known_width(first, index)) {
            check_report(check, RULE(ARGUMENT_WIDTH), use,
                         "has %u byte%s for argument %zu at %#" PRIx64 ", but %u at %#" PRIx64,
                         width, text_plural(width), index + 1, use->site->address,
                         known_width(first, index), first->site->address);
            return;
        }
        if (!first)
            first = use;
    }
}

static void check_oldest_release(struct check *check, struct uses uses)
{
    VEC_EACH (use, &uses) {
        for (size_t i = 0; use->site->place != SITE_DEAD && i < use->site->operand_count; i++) {
            const struct operand *operand = &use->site->operands[i];
            const char *release = tracers_oldest_release(operand, use->binary->arch);

            if (!release)
                continue;
            check_report(check, RULE(RECENT_OPERAND), use,
                         "has '%s' for argument %zu at %#" PRIx64 ", which needs %s or later",
                         operand->text, i + 1, use->site->address, release);
            return;
        }
    }
}

/* One finding for the probe names the operand that the most tracers cannot read. */
static void check_readable(struct check *check, struct uses uses)
{
    const struct use *worst_use = NULL;
    const struct operand *worst = NULL;
    unsigned worst_tracers = 0;
    size_t count = 0;

    VEC_EACH (use, &uses) {
        for (size_t i = 0; use->site->place != SITE_DEAD && i < use->site->operand_count; i++) {
            unsigned tracers = tracers_unable_to_read(use->site, i, use->binary->arch);

            count += tracers != 0;
            if (__builtin_popcount(tracers) > __builtin_popcount(worst_tracers)) {
                worst_use = use;
                worst = &use->site->operands[i];
                worst_tracers = tracers;
            }
        }
    }
    if (worst)
        check_report(check, RULE(UNREADABLE_OPERAND), worst_use,
                     "has '%s' for argument %td at %#" PRIx64 ", which %s cannot read%s",
                     worst->text, worst - worst_use->site->operands + 1, worst_use->site->address,
                     tracers_phrase(worst_tracers),
                     count > 1 ? arena_printf(&check->arena, " (the worst of %zu)", count) : "");
    else
        check_oldest_release(check, uses);
}

void check_processor(struct check *check)
{
    VEC_EACH (probe, &check->set.probes.lists) {
        VEC_EACH (use, &(*probe)->uses) {
            if (!use->site->operand_count || !tracers_dropped_processor(use->binary->arch))
                continue;
            findings_add(check->findings, RULE(UNREADABLE_PROCESSOR), &use->binary->location, NULL,
                         "libbpf and bpftrace refuse every probe with arguments on %s; the last "
                         "bpftrace that reads them is 0.24",
                         use->binary->arch->name);
            return;
        }
    }
}

/* Compares the declaration that the binary was built with to the one that --against gives. */
static void check_declaration_is_current(struct check *check, const struct use *use)
{
    const struct probe *built = use->site->declaration, *wanted = check_declaration(check, use);

    if (!built || built->argument_count != wanted->argument_count)
        return;
    for (size_t i = 0; i < built->argument_count; i++) {
        size_t position = argument_position(built, i, wanted);

        if (position != i) {
            check_report(check, RULE(SWAPPED_ARGUMENTS), use,
                         "was built with %s as argument %zu, but that is argument %zu %s",
                         built->arguments[i].name, i + 1, position + 1,
                         check_describe_declaration(check, wanted));
            return;
        }
    }
    for (size_t i = 0; i < built->argument_count; i++) {
        const struct argument *old = &built->arguments[i], *new = &wanted->arguments[i];

        if (argument_types_differ(old, new)) {
            check_report(check, RULE(STALE_DECLARATION), use,
                         "was built with '%s' for argument %zu, but is declared with '%s' %s",
                         old->type, i + 1, new->type, check_describe_declaration(check, wanted));
            return;
        }
    }
}

void check_arguments(struct check *check, struct uses uses)
{
    check_counts(check, uses);
    /* The members of a static library may have been built at different times. */
    VEC_EACH (use, &uses)
        if (use == uses.items || use->binary != use[-1].binary)
            check_declaration_is_current(check, use);
    for (size_t i = 0; i < MAX_PROBE_ARGUMENTS; i++)
        check_width(check, uses, i);
    check_readable(check, uses);
}
