/* Which of libbpf, bpftrace and gdb cannot read an operand. They accept less than SystemTap. */
#pragma once

#include "scan/operand.h"

/* Returns a bit for each such tracer, or 0 if all can read it. */
unsigned tracers_unable_to_read(const struct operand *operand, const struct arch *arch);
/* Names the tracers in such a result, which must not be 0: "libbpf and bpftrace". */
const char *tracers_phrase(unsigned tracers);
