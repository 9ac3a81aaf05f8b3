/*
 * A site's arguments: assembler operands separated by spaces, each after its width in bytes, which
 * is negative for a signed value and followed by "f" for a float, as in "-4@%eax 8@16(%rsp)".
 * Probes written in assembly may leave the widths out.
 */
#pragma once

#include "base/memory.h"
#include "scan/arch.h"

enum register_class {
    REGISTER_NONE,
    REGISTER_GENERAL,
    REGISTER_ALIAS, /* a rare name for a general register or a part of one: %ah, w3, zero */
    REGISTER_PC,
    REGISTER_OTHER, /* floating point or vector */
};

struct machine_register {
    enum register_class class;
    unsigned number; /* of a general register, as instructions encode it */
};

enum operand_kind {
    OPERAND_UNKNOWN, /* only the text and the width are known */
    OPERAND_CONSTANT,
    OPERAND_REGISTER,
    OPERAND_MEMORY, /* at symbol + value + base + index * scale */
};

struct operand {
    const char *text; /* all of it, with the width */
    unsigned size;    /* 0 if it is not stated */
    bool is_signed;
    bool is_float;
    enum operand_kind kind;
    int64_t value;
    const char *symbol; /* or NULL */
    struct machine_register base;
    struct machine_register index;
    unsigned scale;
};

/* Never fails, since text that it cannot parse is still an argument. Returns how many there are. */
size_t operands_parse(const char *text, enum arch_family family, struct arena *arena,
                      struct operand **operands);

const char *operand_kind_name(enum operand_kind kind);
