#include "provider/types.h"

#include <string.h>

enum {
    MAX_TYPEDEF_CHAIN = 200,
};

#define SIGNED(name, c_type, size)                                                                 \
    {                                                                                              \
        name, c_type, ARGUMENT_INTEGER, size, true                                                 \
    }
#define UNSIGNED(name, c_type, size)                                                               \
    {                                                                                              \
        name, c_type, ARGUMENT_INTEGER, size, false                                                \
    }

static const struct base_type base_types[] = {
    SIGNED("int", "int", 4),
    SIGNED("char", "char", 1),
    SIGNED("signed char", "signed char", 1),
    SIGNED("short", "short", 2),
    SIGNED("long", "long", 0),
    SIGNED("long long", "long long", 8),
    UNSIGNED("unsigned int", "unsigned int", 4),
    UNSIGNED("unsigned char", "unsigned char", 1),
    UNSIGNED("unsigned short", "unsigned short", 2),
    UNSIGNED("unsigned long", "unsigned long", 0),
    UNSIGNED("unsigned long long", "unsigned long long", 8),
    UNSIGNED("bool", "bool", 1),
    UNSIGNED("_Bool", "bool", 1),
    SIGNED("int8_t", "signed char", 1),
    SIGNED("int16_t", "short", 2),
    SIGNED("int32_t", "int", 4),
    SIGNED("int64_t", "long long", 8),
    SIGNED("intmax_t", "long long", 8),
    SIGNED("intptr_t", "ptrdiff_t", 0),
    SIGNED("ptrdiff_t", "ptrdiff_t", 0),
    SIGNED("ssize_t", "ptrdiff_t", 0),
    UNSIGNED("uint8_t", "unsigned char", 1),
    UNSIGNED("uint16_t", "unsigned short", 2),
    UNSIGNED("uint32_t", "unsigned int", 4),
    UNSIGNED("uint64_t", "unsigned long long", 8),
    UNSIGNED("uintmax_t", "unsigned long long", 8),
    UNSIGNED("uintptr_t", "size_t", 0),
    UNSIGNED("size_t", "size_t", 0),
    {"float", "float", ARGUMENT_FLOAT, 8, false},
    {"double", "double", ARGUMENT_FLOAT, 8, false},
    {"string", NULL, ARGUMENT_STRING, 0, false},
    {"void", NULL, ARGUMENT_UNKNOWN, 0, false},
};

const struct base_type *base_type_find(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(base_types); i++)
        if (*base_types[i].name == *name && !strncmp(base_types[i].name, name, length) &&
            !base_types[i].name[length])
            return &base_types[i];
    return NULL;
}

const struct base_type *base_type_of_integer(unsigned size, bool is_signed)
{
    char name[sizeof "uint4294967295_t"];
    int length = snprintf(name, sizeof name, "%sint%u_t", is_signed ? "" : "u", 8 * size);
    const struct base_type *exact = base_type_find(name, length);
    const char *word = is_signed ? "long" : "unsigned long";

    return exact ? exact : base_type_find(word, strlen(word));
}

static void take_meaning(struct argument *argument, const struct base_type *base)
{
    argument->kind = base->kind;
    argument->size = base->size;
    argument->is_signed = base->is_signed;
    argument->c_type = base->c_type;
}

void argument_set_type(struct argument *argument, const struct base_type *base)
{
    argument->type = base->name;
    take_meaning(argument, base);
}

void type_define(struct map *typedefs, const char *name, struct type *type)
{
    size_t length = strlen(name);

    /*
     * A typedef of a standard name such as uint64_t is ignored: it comes from a system header, and
     * is right for one machine only. A file may still define its own bool.
     */
    if (!base_type_find(name, length) || strcmp(name + length - 2, "_t") != 0)
        *map_slot(typedefs, name, length) = type;
}

void type_resolve(const struct map *typedefs, struct type type, struct argument *argument)
{
    for (unsigned step = 0; type.name && step < MAX_TYPEDEF_CHAIN && type.indirection < 2; step++) {
        size_t length = strlen(type.name);
        const struct type *meaning = map_get(typedefs, type.name, length);

        if (!meaning) {
            type.base = base_type_find(type.name, length);
            break;
        }
        type = (struct type){meaning->base, meaning->name, type.indirection + meaning->indirection};
    }
    if (type.indirection) {
        bool is_string = type.indirection == 1 && type.base && !strcmp(type.base->name, "char");

        argument->kind = is_string ? ARGUMENT_STRING : ARGUMENT_POINTER;
    } else if (type.base) {
        take_meaning(argument, type.base);
    }
}
