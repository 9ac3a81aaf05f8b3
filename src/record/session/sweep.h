/*
 * Frees the layouts that no living process has. Forks and exits are not seen, so now and then every
 * descendant's agent is read to learn which layout it has.
 */
#pragma once

#include "record/agent/shared.h"
#include "record/ptrace/tasks.h"

/* Zero it at first. */
struct sweep {
    uint64_t not_before; /* in nanoseconds */
};

/* Does nothing unless enough has been added since the last time. */
void sweep_layouts(struct sweep *sweep, struct layouts *layouts, const struct shared *shared,
                   const struct tracees *tracees, uint64_t now);
