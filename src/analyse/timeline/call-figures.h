/* Counts and times of system calls, by name. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

struct call_figures {
    const char *name; /* equal names are the same pointer */
    uint64_t count;
    uint64_t errors;
    uint64_t total;     /* from entry to exit */
    uint64_t scheduled; /* the part of that on a CPU */
};

typedef VEC(struct call_figures) call_table;

void call_figures_add(struct call_figures *figures, const struct call_figures *more);
void calls_add(call_table *table, const struct call_figures *more);
void calls_merge(call_table *table, const call_table *other);
/* Puts the longest first. Nothing may be added after that. */
void calls_finish(call_table *table);
