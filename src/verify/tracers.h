/* What libbpf, bpftrace and gdb make of an operand. They accept less than SystemTap. */
#pragma once

#include "scan/binary-facts.h"

/* Returns a bit for each of them whose current release cannot read the operand, or 0. */
unsigned tracers_unable_to_read(const struct site *site, size_t index, const struct arch *arch);
/* Names the tracers in such a result, which must not be 0: "libbpf and bpftrace". */
const char *tracers_phrase(unsigned tracers);

/* For an operand that only recent releases read, names the oldest that does. Otherwise NULL. */
const char *tracers_oldest_release(const struct operand *operand, const struct arch *arch);
/* Whether bpftrace runs on the processor, but its current release reads no operand there. */
bool tracers_dropped_processor(const struct arch *arch);
