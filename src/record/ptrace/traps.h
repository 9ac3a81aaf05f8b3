/* Breakpoints: a held thread stops at a site, and the recorder reads its arguments from outside. */
#pragma once

#include "record/process/hit.h"
#include "record/process/machine.h"
#include "record/ptrace/tasks.h"

/* A thread that is stopped at one of the recorder's breakpoints. */
struct trap {
    const struct process *process;
    const struct instance *instance;
    const struct patch *patch;
    struct machine_state state;
};

/* For a thread that has stopped with SIGTRAP. Returns false if it is at no such breakpoint. */
bool trap_find(struct trap *trap, pid_t tid, const struct process *process);
/* Reads the arguments of one of the patch's probes. The next call overwrites the hit's fields. */
struct hit trap_read_hit(const struct trap *trap, struct target *target, uint64_t time);
/* Does for the thread what the code under the breakpoint would have done. */
void trap_step_over(struct trap *trap);

void traps_remove(const struct address_space *address_space, pid_t tid);

/*
 * A process runs on while the recorder attaches to it. These two mend what it may have done
 * meanwhile: if it called exec, the breakpoints went into its new program, which is to get its own;
 * and if it forked, the child has only those that had been set by then.
 */
void traps_remove_after_exec(const struct address_space *address_space, pid_t pid);
void traps_renew(const struct address_space *address_space, pid_t tid);
