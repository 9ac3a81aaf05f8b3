/* Works out how to read a site's arguments, and what they are called. */
#pragma once

#include "findings/findings.h"
#include "record/declarations/shipped.h"
#include "record/process/object.h"
#include "record/process/symbols.h"

/*
 * Fills in the plan and the fields. `given` is the declaration from a provider file, or NULL. It
 * takes the place of the one in the binary's note, unless it has the wrong number of arguments.
 * Without either, a shipped declaration is used if one fits.
 */
void target_describe(struct target *target, const struct probe *given, struct shipped *shipped,
                     struct symbols *symbols);
/* Leaves only the numbers in the plan and the fields, which makes a hit much cheaper. */
void target_omit_strings(struct target *target);
/* Adds an error if the provider file's declaration had the wrong number of arguments. */
void target_check_declaration(const struct target *target, struct findings *findings);

/* The plan for a file that was loaded `bias` bytes from where it was linked. */
struct capture_plan target_plan(const struct target *target, uint64_t bias);
/* A bit for each argument that may be the address of a symbol. */
uint32_t target_pointers(const struct target *target);
/* Has each hit wait for the recorder, which can then read the thread's stack. */
void target_keep_stacks(struct target *target);

/* Gives a hit's fields. Each number with a bit in `unreadable` becomes a string field. */
void target_fields(const struct target *target, uint32_t unreadable, struct trace_field *fields);
