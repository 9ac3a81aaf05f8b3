/*
 * Puts threads under ptrace and lets them go. A thread is either followed, until its next exec, or
 * held, for as long as its process has breakpoints. Times are in nanoseconds.
 */
#pragma once

#include "record/ptrace/tasks.h"

/* These return false, with errno, if ptrace is refused. */
bool tracees_follow(struct tracees *tracees, pid_t tid);
bool tracees_hold(struct tracees *tracees, pid_t pid, const struct address_space *address_space,
                  uint64_t now);

/*
 * From Linux 7.1, only a thread's tracer may write code through its /proc/TID/mem. This follows the
 * thread, without stopping it, unless it is ours already. If it returns true, write and then call
 * tracees_unfollow(). If ptrace is refused the write is still worth trying, for older kernels.
 */
bool tracees_follow_to_write(struct tracees *tracees, pid_t tid);
/* Lets a followed thread go, after a write or a failed exec. A held thread stays. */
void tracees_unfollow(struct tracees *tracees, pid_t tid);
void tracees_set_address_space(struct tracees *tracees, pid_t pid,
                               const struct address_space *address_space);

/*
 * An exec ends all the threads of a process, so this forgets them. Returns a copy of the thread
 * that called exec, and sets `action` to what the new program inherits for SIGTRAP.
 */
struct task tracees_take_exec(struct tracees *tracees, pid_t pid, struct trap_action *action);
/* After that, either detach from the new program, or hold it, patch it and then start it. */
void tracees_detach(struct tracees *tracees, pid_t tid, int signal);
void tracees_hold_new_program(struct tracees *tracees, pid_t pid, const struct address_space *empty,
                              struct trap_action action);
void tracees_start_new_program(struct tracees *tracees, pid_t pid, bool is_action_owed,
                               uint64_t now);

/* Resumes a stopped thread, and asks for the stops that it needs next. */
void task_resume(struct task *task, int signal, uint64_t now);
/* Interrupts a running thread, so that it can be detached at that stop. */
void task_ask_to_leave(struct task *task);
/* Removes the breakpoints of a stopped thread's process, and detaches it once that is safe. */
void tracees_leave(struct tracees *tracees, struct task *task, int signal);
/* Detaches each TASK_LAST whose fellow threads have gone, or that has waited too long. */
void tracees_detach_last(struct tracees *tracees);

/* Whether the thread stops as it exits, for a search for lost breakpoints and unseen libraries. */
bool task_is_checked_at_exit(const struct task *task);
/* Lists the thread's process as untraced if it has overwritten breakpoints. */
void task_check_traps(const struct task *task, untraced_list *untraced);

/* Ends the repeated waits whose time is up. Returns how soon it must be called again. */
uint64_t tracees_end_waits(struct tracees *tracees, uint64_t now);
/*
 * Call this regularly, since it counts time in calls. It detaches each new thread that its parent
 * has not reported in time, and adds it to `untraced`. It also marks what is known of each
 * process's SIGTRAP action as out of date.
 */
void tracees_tidy(struct tracees *tracees, untraced_list *untraced);

/* Removes every breakpoint. The recorder may exit once tracees_are_leaving() is false. */
void tracees_release(struct tracees *tracees, untraced_list *untraced);
bool tracees_are_leaving(const struct tracees *tracees);
void tracees_free(struct tracees *tracees);
