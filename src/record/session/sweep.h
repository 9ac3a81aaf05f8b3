/*
 * The recorder does not see forks and exits, so now and then it reads from every descendant's
 * agent which address space that process has.
 */
#pragma once

#include "record/agent/channels.h"
#include "record/ptrace/tasks.h"

/* Zero it at first. */
struct sweep {
    uint64_t not_before; /* in nanoseconds */
    uint64_t next_check;
    pid_list expected_drops; /* the living processes whose agents have told of leaving root */
    pid_t dropper; /* the first process that was seen to leave root and keep root's buffers, or 0 */
    uid_t droppers_user;
};

void sweep_expect_drop(struct sweep *sweep, pid_t pid);
/*
 * Looks in every process for uprobes that clash with jumps and for a change of user that no hook
 * saw, and sets the time of the next look.
 */
void sweep_check_processes(struct sweep *sweep, struct address_spaces *address_spaces,
                           const struct channels *channels, uint64_t now);

/* Frees the address spaces that no process uses, if enough has been added since the last time. */
void sweep_address_spaces(struct sweep *sweep, struct address_spaces *address_spaces,
                          const struct channels *channels, const struct tracees *tracees,
                          uint64_t now);
