#include "provider/spelling.h"

#include "provider/names.h"
#include "provider/types.h"

/* Returns NULL unless the text declares exactly one argument. */
static const struct argument *parse_argument(struct model *model, const char *declaration)
{
    AUTO_FREE char *text = xasprintf("provider p { probe p(%s); };", declaration);
    AUTO_ERROR error = {0};

    if (!model_parse(model, "", text, strlen(text), NULL, &error) || model->probes.count != 1)
        return NULL;
    return model->probes.items[0]->argument_count == 1 ? model->probes.items[0]->arguments : NULL;
}

enum type_spelling argument_type_spelling(const struct argument *argument)
{
    AUTO_MODEL model = {0};
    const struct argument *parsed = parse_argument(&model, argument->type);

    if (!parsed || strcmp(parsed->type, argument->type) != 0)
        return SPELLING_INVALID;
    if (parsed->kind != argument->kind || parsed->size != argument->size ||
        parsed->is_signed != argument->is_signed)
        return SPELLING_NEEDS_TYPEDEF;
    return SPELLING_COMPLETE;
}

const char *argument_plain_type(const struct argument *argument)
{
    switch (argument->kind) {
    case ARGUMENT_INTEGER:
        return base_type_of_integer(argument->size, argument->is_signed)->name;
    case ARGUMENT_STRING:
        return "const char *";
    case ARGUMENT_POINTER:
        return "const void *";
    case ARGUMENT_FLOAT:
        return "double";
    default:
        return "unknown_t";
    }
}

bool is_argument_name(const char *name)
{
    if (!is_identifier(name, strlen(name)))
        return false;

    AUTO_MODEL model = {0};
    AUTO_FREE char *declaration = xasprintf("int %s", name);
    const struct argument *parsed = parse_argument(&model, declaration);
    return parsed && !strcmp(parsed->name, name);
}
