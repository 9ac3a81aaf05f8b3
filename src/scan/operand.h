/*
 * A site's arguments: assembler operands separated by spaces, each after its width in bytes, which
 * is negative for a signed value and followed by "f" for a float, as in "-4@%eax 8@16(%rsp)".
 * Probes written in assembly may leave the widths out.
 */
#pragma once

#include "base/memory.h"
#include "scan/register.h"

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

/* Returns how many operands there are. One that cannot be parsed is OPERAND_UNKNOWN. */
size_t operands_parse(const char *text, enum arch_family family, struct arena *arena,
                      struct operand **operands);

const char *operand_kind_name(enum operand_kind kind);
