/* The names and types of a site's arguments, from the best source that the binary has. */
#pragma once

#include "scan/binary-facts.h"

/* Returns the argument as the binary's own note declares it, or NULL. */
const struct argument *site_declared_argument(const struct site *site, size_t index);
/* The type that an operand's width and sign imply. The name is NULL. */
struct argument operand_implied_argument(const struct operand *operand);
/* From the note, else from DWARF if that was read, else from the operand. The name may be NULL. */
struct argument site_implied_argument(const struct site *site, size_t index);
