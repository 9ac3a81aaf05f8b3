/* Captures a hit's fields with no system call, from the pages that pages.h knows to be readable. */
#pragma once

#include "runtime/pages.h"

#pragma GCC visibility push(hidden)

/* The top of the stack and the site's own constants are there for as long as the hit lasts. */
static inline bool direct_is_sure(const struct capture_plan *plan, const uint64_t *registers,
                                  uint64_t address)
{
    return address - plan->constants < plan->constants_size ||
           (address ^ (registers[MACHINE_STACK_POINTER] - 1)) < SMALLEST_PAGE;
}

/*
 * The calling thread holds `ring`. Returns the end of the fields, or NULL if they have to be
 * captured the slow way.
 */
uint8_t *direct_put_fields(uint8_t *at, const struct capture_plan *plan, const uint64_t *registers,
                           struct ring *ring);

/*
 * Reads up to `size` bytes, and may overwrite 7 more. It may stop early after a word that has a
 * NUL. Returns 0 if a system call has to read them.
 */
size_t direct_read(struct ring *ring, const struct capture_plan *plan, const uint64_t *registers,
                   void *to, uint64_t from, size_t size);

#pragma GCC visibility pop
