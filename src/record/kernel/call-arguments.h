/* Which arguments of each system call are descriptors or paths, and so are recorded. */
#pragma once

#include "record/kernel/bpf/records.h"
#include "trace/schema.h"

/* `call` is as in a record. */
struct call_shape call_shape_of(uint32_t call);
/* Writes a field for each such argument, in the order of the call's own. Returns how many. */
size_t call_fields(uint32_t call, struct trace_field *fields);
