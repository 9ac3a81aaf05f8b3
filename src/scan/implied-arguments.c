#include "scan/implied-arguments.h"

#include "provider/types.h"

const struct argument *site_declared_argument(const struct site *site, size_t index)
{
    const struct probe *probe = site->declaration;

    return probe && probe->argument_count == site->operand_count ? &probe->arguments[index] : NULL;
}

struct argument operand_implied_argument(const struct operand *operand)
{
    const struct base_type *base = base_type_of_integer(operand->size, operand->is_signed);
    struct argument argument = {0};

    /* A declared float stands for the bits of a double, so a narrower one stays an integer. */
    if (operand->is_float && operand->size == sizeof(double))
        base = base_type_find("double", strlen("double"));
    argument_set_type(&argument, base);
    return argument;
}

struct argument site_implied_argument(const struct site *site, size_t index)
{
    const struct argument *declared = site_declared_argument(site, index);

    if (declared)
        return *declared;
    if (site->variables && site->variables[index].type)
        return site->variables[index];

    struct argument argument = operand_implied_argument(&site->operands[index]);
    argument.name = site->variables ? site->variables[index].name : NULL;
    return argument;
}
