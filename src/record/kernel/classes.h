/* The class that each kind of record has in a trace. */
#pragma once

#include "record/kernel/bpf/records.h"
#include "trace/kernel.h"

struct trace_class record_class(enum record_kind kind);
