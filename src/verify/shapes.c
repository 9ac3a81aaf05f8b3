#include "verify/shapes.h"

#include "base/text.h"
#include "scan/declarations.h"
#include "verify/baseline.h"
#include "verify/rules.h"

/* A form is a number below 64, made of an operand's width and these flags. */
enum {
    FORM_SIGNED = 1,
    FORM_FLOAT = 2,
    FORM_WIDTH_SHIFT = 2,
    FORM_WIDTH_MASK = 15,
};

static unsigned form_of(const struct operand *operand)
{
    unsigned form = (operand->size & FORM_WIDTH_MASK) << FORM_WIDTH_SHIFT;

    if (operand->is_float)
        form |= FORM_FLOAT;
    if (operand->is_signed)
        form |= FORM_SIGNED;
    return form;
}

/* Describes the first of the forms. */
static const char *describe_form(uint64_t forms, struct arena *arena)
{
    unsigned form = __builtin_ctzll(forms);
    const char *kind = form & FORM_SIGNED ? "signed" : "unsigned";

    if (form & FORM_FLOAT)
        kind = "float";
    return arena_printf(arena, "%u-byte %s", form >> FORM_WIDTH_SHIFT, kind);
}

/* A constant has the type of its literal, unless a declaration has converted it. */
static bool has_telling_form(const struct site *site, size_t index)
{
    const struct probe *declared = site->declaration;

    if (!site->operands[index].size)
        return false;
    if (site->operands[index].kind != OPERAND_CONSTANT)
        return true;
    return declared && index < declared->argument_count &&
           declared->arguments[index].kind != ARGUMENT_UNKNOWN;
}

struct shape shape_of(struct uses uses, const struct arch *arch)
{
    struct shape shape = {.fewest = SIZE_MAX};

    VEC_EACH (use, &uses) {
        const struct site *site = use->site;
        size_t count = site->operand_count;

        if (!use_is_live_on(use, arch))
            continue;
        if (!shape.first)
            shape.first = use;
        if (count < shape.fewest)
            shape.fewest = count;
        if (count > shape.most)
            shape.most = count;
        if (site->declaration && site->declaration->argument_count == count)
            shape.declaration = site->declaration;
        for (size_t i = 0; i < count && i < MAX_PROBE_ARGUMENTS; i++)
            if (has_telling_form(site, i))
                shape.forms[i] |= (uint64_t)1 << form_of(&site->operands[i]);
    }
    return shape;
}

/* Widths are expected to differ between processors. */
static bool forms_differ(const struct shape *old, const struct shape *new, size_t index)
{
    const struct arch *from = old->first->binary->arch, *to = new->first->binary->arch;
    bool is_same_arch = from == to || from == &unstated_arch || to == &unstated_arch;
    uint64_t before = old->forms[index], after = new->forms[index];

    return is_same_arch && before && after && !(before & after);
}

/* Returns NULL if the shape has no declaration for this argument. */
static const struct argument *declared_argument(const struct shape *shape, size_t index)
{
    const struct probe *probe = shape->declaration;

    return probe && index < probe->argument_count ? &probe->arguments[index] : NULL;
}

static bool kinds_differ(const struct argument *before, const struct argument *after)
{
    return before->kind != after->kind && before->kind != ARGUMENT_UNKNOWN &&
           after->kind != ARGUMENT_UNKNOWN;
}

/* Returns how the argument has changed so that scripts would read a wrong value, or NULL. */
static const char *describe_change(const struct shape *old, const struct shape *new, size_t index,
                                   struct arena *arena)
{
    const struct argument *before = declared_argument(old, index);
    const struct argument *after = declared_argument(new, index);

    if (!before || !after) {
        if (!forms_differ(old, new, index))
            return NULL;
        return arena_printf(arena, "was %s, and is now %s", describe_form(old->forms[index], arena),
                            describe_form(new->forms[index], arena));
    }
    if (forms_differ(old, new, index) || kinds_differ(before, after))
        return arena_printf(arena, "was '%s', and is now '%s'%s", before->type, after->type,
                            strcmp(before->type, after->type) ? "" : " with another definition");
    if (!argument_is_unnamed(before) &&
        argument_position(old->declaration, index, new->declaration) != index)
        return arena_printf(arena, "was %s, which has moved, and is now %s", before->name,
                            after->name);
    return NULL;
}

/* Returns whether scripts still read the right value. */
static bool compare_argument(const struct shape *old, const struct shape *new, size_t index,
                             struct findings *findings)
{
    struct location location = use_location(new->first);
    const char *probe = new->first->site->full_name;
    const char *change = describe_change(old, new, index, &findings->arena);
    const struct argument *before = declared_argument(old, index);
    const struct argument *after = declared_argument(new, index);

    if (change) {
        findings_add(findings, DIFF_RULE(CHANGED_ARGUMENTS), &location, probe,
                     "argument %zu of %s %s", index + 1, probe, change);
        return false;
    }
    if (before && after && !argument_is_unnamed(before) && strcmp(before->name, after->name) != 0)
        findings_add(findings, DIFF_RULE(RENAMED_ARGUMENT), &location, probe,
                     "argument %zu of %s was named %s, and is now %s", index + 1, probe,
                     before->name, after->name);
    return true;
}

static void report_count(struct findings *findings, const struct rule *rule, const struct use *use,
                         size_t before, size_t after)
{
    const char *probe = use->site->full_name;
    struct location location = use_location(use);

    findings_add(findings, rule, &location, probe, "%s had %zu argument%s, and now has %zu", probe,
                 before, text_plural(before), after);
}

void shapes_compare(const struct shape *old, const struct shape *new, struct findings *findings)
{
    const struct rule *changed = DIFF_RULE(CHANGED_ARGUMENTS);
    bool keeps_old_arguments = true;

    if (new->fewest < old->fewest) {
        report_count(findings, changed, new->first, old->fewest, new->fewest);
        return;
    }
    if (new->most < old->most) {
        report_count(findings, changed, new->first, old->most, new->most);
        return;
    }
    for (size_t i = 0; i < old->most && i < MAX_PROBE_ARGUMENTS; i++)
        keeps_old_arguments &= compare_argument(old, new, i, findings);
    if (keeps_old_arguments && new->fewest > old->most)
        report_count(findings, DIFF_RULE(ADDED_ARGUMENT), new->first, old->most, new->fewest);
}
