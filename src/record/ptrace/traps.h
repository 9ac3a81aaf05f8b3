/* The slower way: a held thread stops at a breakpoint, and we read its arguments from outside. */
#pragma once

#include "record/ptrace/tracees.h"

/* For a thread that has stopped with SIGTRAP. Returns false if it is at no breakpoint of ours. */
bool traps_handle(struct session *session, pid_t tid, struct process *process);
void traps_remove(const struct layout *layout, pid_t tid);
