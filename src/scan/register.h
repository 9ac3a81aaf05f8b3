/* The names that assemblers give to registers. */
#pragma once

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

/* Reads a register at *text and moves past it. Returns false, and stays put, if there is none. */
bool register_parse(const char **text, enum arch_family family, struct machine_register *result);
