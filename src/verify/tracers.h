/* Which tracers cannot read an operand, of those that are stricter than SystemTap. */
#pragma once

#include "scan/operand.h"

/* Returns a bit for each; 0 if all can read it. */
unsigned tracers_unable_to_read(const struct operand *operand, const struct arch *arch);
/* Names one or more: "libbpf and bpftrace". */
const char *tracers_phrase(unsigned tracers);
