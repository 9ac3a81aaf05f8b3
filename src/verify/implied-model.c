#include "verify/implied-model.h"

#include "base/order.h"
#include "base/text.h"
#include "provider/lengths.h"
#include "provider/names.h"
#include "provider/spelling.h"
#include "provider/types.h"
#include "scan/implied-arguments.h"
#include "verify/set.h"
#include "verify/shapes.h"

/* One answer that all sites agree on. Those that have no answer do not count. */
struct consensus {
    const char *text;
    bool is_disputed;
};

static void consensus_add(struct consensus *consensus, const char *text)
{
    if (!consensus->text)
        consensus->text = text;
    else if (text && strcmp(text, consensus->text) != 0)
        consensus->is_disputed = true;
}

static const char *consensus_result(const struct consensus *consensus)
{
    return consensus->is_disputed ? NULL : consensus->text;
}

/* A constant has the type of its literal, which says little about the argument. */
static bool tells_more(const struct operand *operand, const struct operand *best)
{
    bool is_constant = operand->kind == OPERAND_CONSTANT;

    if (is_constant != (best->kind == OPERAND_CONSTANT))
        return !is_constant;
    return operand->size > best->size;
}

static struct argument infer_argument(struct uses uses, const struct site *first, size_t index)
{
    const struct operand *widest = &first->operands[index];
    const struct argument *typed = NULL;
    struct consensus name = {0}, type = {0};

    VEC_EACH (use, &uses) {
        const struct site *site = use->site;

        if (!use_is_live(use))
            continue;
        if (tells_more(&site->operands[index], widest))
            widest = &site->operands[index];
        if (!site->variables)
            continue;
        consensus_add(&name, site->variables[index].name);
        consensus_add(&type, site->variables[index].type);
        if (site->variables[index].type && (!typed || widest == &site->operands[index]))
            typed = &site->variables[index];
    }

    struct argument argument = operand_implied_argument(widest);
    unsigned pointer_size = uses.items->binary->arch->pointer_size;
    if (typed && consensus_result(&type) && argument_width(typed, pointer_size) == widest->size)
        argument = *typed;
    argument.name = consensus_result(&name);
    return argument;
}

/* Copies the argument's text into the model, unless a provider file could not have that text. */
static void adopt_argument(struct model *model, struct argument *argument)
{
    const char *plain = argument_plain_type(argument);
    const struct base_type *base = base_type_find(plain, strlen(plain));

    if (argument->name && is_argument_name(argument->name))
        argument->name = arena_strdup(&model->arena, argument->name);
    else
        argument->name = NULL;
    if (argument_type_spelling(argument) == SPELLING_INVALID)
        argument->type = plain;
    else
        argument->type = arena_strdup(&model->arena, argument->type);

    /* A note has only the width, but a bool converts otherwise than a uint8_t. */
    const struct base_type *own = base_type_find(argument->type, strlen(argument->type));
    if (base && own && argument_type_spelling(argument) == SPELLING_COMPLETE)
        base = own;
    argument->c_type = base ? base->c_type : NULL;
    argument->description = "";
}

static const char *declared_spelling(struct model *model, const char *name)
{
    AUTO_BUF spelling = {0};

    put_declared_spelling(&spelling, name);
    return arena_strdup(&model->arena, buf_text(&spelling));
}

static struct probe *make_probe(struct model *model, const char *provider, const char *name,
                                const struct argument *arguments, size_t count)
{
    struct probe *probe = probe_new(model, declared_spelling(model, provider),
                                    declared_spelling(model, name), arguments, count);

    probe->site_provider = arena_strdup(&model->arena, provider);
    probe->site_name = arena_strdup(&model->arena, name);
    for (size_t i = 0; i < count; i++)
        adopt_argument(model, &probe->arguments[i]);
    name_remaining_arguments(probe, &model->arena);
    return probe;
}

static struct probe *copy_probe(struct model *model, const char *provider, const char *name,
                                const struct probe *declared)
{
    struct probe *probe =
        make_probe(model, provider, name, declared->arguments, declared->argument_count);

    probe->optional = declared->optional;
    probe->key_argument = declared->key_argument;
    probe->label_argument = declared->label_argument;
    probe->aborts = declared->aborts;
    return probe;
}

static struct probe *infer_probe(struct model *model, struct uses uses, const struct shape *shape)
{
    const struct site *site = shape->first->site;
    struct argument arguments[MAX_PROBE_ARGUMENTS];
    size_t count = shape->fewest < MAX_PROBE_ARGUMENTS ? shape->fewest : MAX_PROBE_ARGUMENTS;

    if (shape->declaration && shape->declaration->argument_count == shape->fewest)
        return copy_probe(model, site->provider, site->name, shape->declaration);
    for (size_t i = 0; i < count; i++)
        arguments[i] = infer_argument(uses, site, i);

    struct probe *probe = make_probe(model, site->provider, site->name, arguments, count);
    probe_set_default_lengths(probe);
    probe->lacks_macro = true;
    if (shape->most > count)
        probe->description = arena_printf(&model->arena, "Some sites have %zu argument%s.",
                                          shape->most, text_plural(shape->most));
    return probe;
}

/* Tracers can attach only to a program or a shared library. */
static void add_binary(struct model *model, struct probe *probe, const struct set_file *file)
{
    const char *path = shipped_path(file);

    if (!file_is_linked(file))
        return;
    VEC_EACH (known, &probe->binaries)
        if (!strcmp(*known, path))
            return;
    VEC_PUSH(&probe->binaries, arena_strdup(&model->arena, path));
}

static bool add_sited_probe(struct model *model, const struct use_list *list, const char *input,
                            struct error *error)
{
    struct shape shape = shape_of(uses_of(list), NULL);

    if (!shape.first)
        return true;

    struct probe *probe = infer_probe(model, uses_of(list), &shape);
    const struct probe *earlier = model_add(model, probe);
    probe->file = input;
    if (!is_identifier(probe->provider, strlen(probe->provider)) ||
        !is_identifier(probe->name, strlen(probe->name)))
        return error_set(error, input, "the probe %s has a name that cannot be declared",
                         list->name);
    if (earlier)
        return error_set(error, input, "%s:%s and %s would both be declared as %s",
                         earlier->site_provider, earlier->site_name, list->name, probe->full_name);
    for (size_t i = 0; i < list->uses.count; i += uses_in_file(list, i).count)
        if (shape_of(uses_in_file(list, i), NULL).first)
            add_binary(model, probe, list->uses.items[i].file);
    return true;
}

/* A note also declares the probes that its build has no site for. */
static void add_siteless_probes(struct model *model, const struct set_file *file, const char *input)
{
    VEC_EACH (binary, &file->binaries) {
        VEC_EACH (each, &(*binary)->declared.probes) {
            const struct probe *declared = *each;

            if (model_find(model, declared->provider, declared->name))
                continue;

            struct probe *probe = copy_probe(model, declared->provider, declared->name, declared);
            probe->file = input;
            model_add(model, probe);
            add_binary(model, probe, file);
        }
    }
}

static int compare_probes(const void *left, const void *right)
{
    const struct probe *const *a = left, *const *b = right;

    return strcmp((*a)->full_name, (*b)->full_name);
}

static bool check_paths(const struct model *model, const char *input, struct error *error)
{
    VEC_EACH (probe, &model->probes)
        VEC_EACH (path, &(*probe)->binaries)
            if (has_control_character(*path))
                return error_set(error, input, "a tracer cannot name the path %s", *path);
    return true;
}

static bool read_set(struct model *model, struct set *set, const char *path, struct error *error)
{
    const struct model none = {0};
    const char *input = arena_strdup(&model->arena, path);

    set_add_path(set, path);
    if (set->findings->list.count) {
        const struct finding *failure = set->findings->list.items[0];

        error_set(error, failure->label, "%s", failure->message);
        return failure->hint ? error_hint(error, "%s", failure->hint) : false;
    }
    set_index(set, &none, &none);
    VEC_EACH (list, &set->probes.lists)
        if (!add_sited_probe(model, *list, input, error))
            return false;
    VEC_EACH (file, &set->files)
        if ((*file)->spare == NOT_SPARE)
            add_siteless_probes(model, *file, input);
    if (!model->probes.count) {
        error_set(error, path, "has no probes");
        return error_hint(error, "name a provider file, or a build that has its probes on");
    }
    VEC_SORT(&model->probes, compare_probes);
    return check_paths(model, input, error) && check_generated_names(model, 0, error);
}

bool model_load_implied(struct model *model, const char *path, struct error *error)
{
    struct findings findings = {.command = path};
    struct set set = {.findings = &findings, .reads_debug_info = true};
    bool ok = read_set(model, &set, path, error);

    set_free(&set);
    findings_free(&findings);
    return ok;
}
