#include "scan/declarations.h"

#include "base/text.h"

bool argument_is_unnamed(const struct argument *argument)
{
    return text_starts_with(argument->name, "arg") &&
           !*text_skip(argument->name + strlen("arg"), "0123456789");
}

bool argument_types_differ(const struct argument *left, const struct argument *right)
{
    if (left->kind == ARGUMENT_UNKNOWN || right->kind == ARGUMENT_UNKNOWN)
        return false;
    return left->kind != right->kind || left->is_signed != right->is_signed ||
           left->size != right->size;
}

static size_t position_by_type(const struct probe *old, size_t index, const struct probe *new)
{
    const struct argument *before = old->arguments, *after = new->arguments;

    if (old->argument_count != new->argument_count ||
        !argument_types_differ(&before[index], &after[index]))
        return index;
    for (size_t other = 0; other < old->argument_count; other++) {
        bool has_changed = argument_types_differ(&before[other], &after[other]);

        if (has_changed && !argument_types_differ(&before[index], &after[other]) &&
            !argument_types_differ(&before[other], &after[index]))
            return other;
    }
    return index;
}

size_t argument_position(const struct probe *old, size_t index, const struct probe *new)
{
    const struct argument *argument = &old->arguments[index];

    if (argument_is_unnamed(argument))
        return position_by_type(old, index, new);

    const struct argument *found = probe_find_argument(new, argument->name, strlen(argument->name));
    return found ? (size_t)(found - new->arguments) : index;
}
