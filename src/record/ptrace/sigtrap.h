/*
 * If a thread reaches a breakpoint while SIGTRAP is blocked or ignored, the kernel unblocks it and
 * resets its action before we hear of the hit, and keeps no copy. So we note the mask and the
 * action at the stops before it, and put them back.
 *
 * That is exact for a thread that stops at system calls. For any other thread, SIGTRAP is assumed
 * to be blocked along with the other fault signals, and the action is read when a thread or a
 * process is created.
 */
#pragma once

#include "record/ptrace/tasks.h"

/* For a process that is about to get its first breakpoint. Its threads may be running. */
void sigtrap_begin(struct tracees *tracees, struct process *process, uint64_t now);
/* Returns the SIGTRAP action that the new program inherits from the caller of exec. */
struct trap_action sigtrap_after_exec(const struct tracees *tracees, const struct task *caller);
void sigtrap_take_child(struct tracees *tracees, const struct task *parent, struct task *child,
                        bool has_stopped);

/* These return false if they leave the thread in a new stop, which waitpid() will report. */
bool sigtrap_take_entry(struct tracees *tracees, struct task *task, const struct syscall *call);
bool sigtrap_deliver(struct tracees *tracees, struct task *task);

/* Whether a SIGTRAP that is sent to the program must be dropped by us. */
bool sigtrap_is_ignored(const struct tracees *tracees, const struct task *task);

/*
 * Call this at PTRACE_EVENT_STOP. It notes the thread's mask if that blocks SIGTRAP, reads
 * SIGTRAP's action if it is still unread, and puts the action back if that is owed and safe.
 */
void sigtrap_take_pause(const struct tracees *tracees, struct task *task);
/* `signal` is a SIGTRAP that was already pending, or 0. Returns the one to resume with. */
int sigtrap_take_hit(struct tracees *tracees, struct task *task, int signal);
/* For a thread about to be detached, once its breakpoints are gone. Returns the signal to pass. */
int sigtrap_leave(struct tracees *tracees, struct task *task, int signal);
