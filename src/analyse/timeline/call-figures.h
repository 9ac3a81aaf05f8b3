/* Counts and times of system calls, by name. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

struct call_figures {
    const char *name; /* from a name pool, so equal names have equal pointers */
    uint64_t count;
    uint64_t errors;
    uint64_t total;     /* nanoseconds from entry to exit, including waits */
    uint64_t scheduled; /* the part of the total that was spent on a CPU */
};

typedef VEC(struct call_figures) call_table;

void call_figures_add(struct call_figures *figures, const struct call_figures *more);
void calls_add(call_table *table, const struct call_figures *more);
void calls_merge(call_table *table, const call_table *other);
/* Sorts the table by total time, longest first. Nothing may be added to it afterwards. */
void calls_finish(call_table *table);
