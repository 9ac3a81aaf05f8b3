/*
 * Frees the address spaces that no living process has. Forks and exits are not seen, so now and
 * then every descendant's agent is read to learn which address space it has.
 */
#pragma once

#include "record/agent/shared.h"
#include "record/ptrace/tasks.h"

/* Zero it at first. */
struct sweep {
    uint64_t not_before; /* in nanoseconds */
};

/* Does nothing unless enough has been added since the last time. */
void sweep_address_spaces(struct sweep *sweep, struct address_spaces *address_spaces,
                          const struct shared *shared, const struct tracees *tracees, uint64_t now);
