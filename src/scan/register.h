/* The names that assemblers give to registers. */
#pragma once

#include "scan/operand.h"

/* Reads a register at *text and moves past it. If there is none, nothing changes. */
bool register_parse(const char **text, enum arch_family family, struct machine_register *result);
