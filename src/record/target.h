/* Works out how to read a site's arguments, and what they are called. */
#pragma once

#include "record/object.h"
#include "record/symbols.h"

/* Fills in the plan and the fields. `declaration` may be NULL. */
void target_describe(struct target *target, const struct probe *declaration,
                     struct symbols *symbols);

/* The plan for a file that was loaded `bias` bytes from where it was linked. */
struct capture_plan target_plan(const struct target *target, uint64_t bias);

/* The fields of a hit in which some numbers could not be read. */
void target_fields(const struct target *target, uint32_t unreadable, struct trace_field *fields);
