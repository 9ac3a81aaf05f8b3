/* Spells a variable's type so that a provider file can have it without any typedef. */
#pragma once

#include "scan/binary-facts.h"
#include "scan/libdw.h"

/*
 * Sets the argument's type and what follows from it. Returns false if the operand cannot be the
 * whole variable, because that has another width or is neither an integer nor a pointer. The type
 * stays NULL if only the signs differ, since tracers go by the operand's.
 */
bool debug_type_read(Dwarf_Die *variable, const struct operand *operand, struct binary *binary,
                     struct argument *argument);
