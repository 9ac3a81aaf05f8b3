/* C types, as far as a tracer cares: is it a number, a string or a pointer, and how wide? */
#pragma once

#include "provider/model.h"

struct base_type {
    const char *name;
    const char *c_type; /* how a header spells it without including anything but <stddef.h> */
    enum argument_kind kind;
    unsigned size;
    bool is_signed;
};

struct type {
    const struct base_type *base; /* NULL if there is `name` instead, or for a struct or union */
    const char *name;             /* of a typedef, to be resolved later; or NULL */
    unsigned indirection;         /* 1 for each pointer or array, 2 for each function */
};

/* A type that C or D has without a declaration, such as "unsigned long" or "uint32_t", or NULL. */
const struct base_type *base_type_find(const char *name, size_t length);
/* int32_t, uint8_t and so on. For a size that no such type has, it is long or unsigned long. */
const struct base_type *base_type_of_integer(unsigned size, bool is_signed);
/* Sets the type, kind, size, sign and C type of the argument. */
void argument_set_type(struct argument *argument, const struct base_type *base);

/* `typedefs` maps names to struct type. */
void type_define(struct map *typedefs, const char *name, struct type *type);
/* Sets the kind, size, sign and C type of the argument. */
void type_resolve(const struct map *typedefs, struct type type, struct argument *argument);
