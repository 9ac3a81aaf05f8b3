/*
 * Finds the variables that a site passes. DWARF does not describe sites, but it says where each
 * variable is at each address. An operand that is in the same register or stack slot is that
 * variable.
 */
#pragma once

#include "scan/binary-facts.h"
#include "scan/libdw.h"

struct debug_unit {
    struct binary *binary;
    Dwarf_Die die;
    Dwarf_CFI *frames[2]; /* .eh_frame and .debug_frame; either may be NULL */
};

/* Sets the site's `variables`. The unit has the code at `address`. */
void debug_variables_read(struct debug_unit *unit, struct site *site, uint64_t address);
