#include "scan/debug-types.h"

#include "base/text.h"
#include "provider/names.h"
#include "provider/types.h"

enum {
    MAX_TYPE_CHAIN = 100,
};

/* A type without its typedefs and qualifiers. */
struct bare_type {
    Dwarf_Die die;
    int tag; /* 0 for void, or if the DWARF is damaged */
    bool is_const;
    const struct base_type *standard; /* the first name on the way that is standard C, or NULL */
    const char *last_name;            /* its own, or that of its typedef; or NULL */
};

static bool is_wrapper(int tag)
{
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_enumeration_type;
}

static struct bare_type type_of(Dwarf_Die *owner)
{
    struct bare_type type = {.die = *owner};
    Dwarf_Attribute attribute;

    for (int step = 0; step < MAX_TYPE_CHAIN; step++) {
        if (!libdw.dwarf_attr_integrate(&type.die, DW_AT_type, &attribute) ||
            !libdw.dwarf_formref_die(&attribute, &type.die))
            break;

        int tag = libdw.dwarf_tag(&type.die);
        const char *name = libdw.dwarf_diename(&type.die);
        type.is_const |= tag == DW_TAG_const_type;
        if (name)
            type.last_name = name;
        if (name && !type.standard)
            type.standard = base_type_find(name, strlen(name));
        if (!is_wrapper(tag)) {
            type.tag = tag;
            break;
        }
    }
    return type;
}

static void read_pointer(Dwarf_Die *pointer, struct arena *arena, struct argument *argument)
{
    struct bare_type target = type_of(pointer);
    const char *qualifier = target.is_const ? "const " : "", *name = target.last_name;
    bool is_struct = target.tag == DW_TAG_structure_type || target.tag == DW_TAG_class_type;

    argument->kind = ARGUMENT_POINTER;
    /* In Rust, char has four bytes. */
    if (target.tag == DW_TAG_base_type && text_equal(name, "char") &&
        libdw.dwarf_bytesize(&target.die) == 1) {
        argument->kind = ARGUMENT_STRING;
        argument->type = arena_printf(arena, "%schar *", qualifier);
    } else if (is_struct && name && is_identifier(name, strlen(name))) {
        const char *keyword = libdw.dwarf_diename(&target.die) ? "struct " : "";

        argument->type = arena_printf(arena, "%s%s%s *", qualifier, keyword, name);
    } else {
        argument->type = arena_printf(arena, "%svoid *", qualifier);
    }
}

static bool read_integer_type(struct bare_type *type, const struct operand *operand,
                              unsigned pointer_size, struct argument *argument)
{
    Dwarf_Attribute attribute;
    Dwarf_Word encoding;

    if (libdw.dwarf_bytesize(&type->die) != (int)operand->size ||
        !libdw.dwarf_attr_integrate(&type->die, DW_AT_encoding, &attribute) ||
        libdw.dwarf_formudata(&attribute, &encoding) != 0 || encoding == DW_ATE_float)
        return false;

    bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    if (is_signed != operand->is_signed)
        return true;

    const struct base_type *base = type->standard;
    bool fits = base && base->kind == ARGUMENT_INTEGER && base->is_signed == is_signed &&
                (base->size ? base->size : pointer_size) == operand->size;
    argument_set_type(argument, fits ? base : base_type_of_integer(operand->size, is_signed));
    return true;
}

bool debug_type_read(Dwarf_Die *variable, const struct operand *operand, struct binary *binary,
                     struct argument *argument)
{
    struct bare_type type = type_of(variable);
    unsigned pointer_size = binary->arch->pointer_size;

    if (type.tag == DW_TAG_base_type)
        return read_integer_type(&type, operand, pointer_size, argument);
    if (type.tag != DW_TAG_pointer_type || operand->size != pointer_size)
        return false;
    read_pointer(&type.die, &binary->arena, argument);
    return true;
}
