/* Handles the ptrace stops of threads: signals, system calls, new children and exits. */
#pragma once

#include "record/ptrace/tasks.h"

/* The stops that matter outside this folder. Each is reported while the thread is stopped. */
struct stop_listener {
    /* For a SIGTRAP. Returns false if the thread is not at one of the recorder's breakpoints. */
    bool (*breakpoint)(void *context, pid_t tid, const struct process *process);
    /* For an exiting thread of which task_is_checked_at_exit() is true. */
    void (*exit)(void *context, const struct task *task);
    void *context;
};

/* `status` is from waitpid(), for any stop but an exec. Usually resumes or detaches the thread. */
void stops_handle(struct tracees *tracees, const struct stop_listener *listener, pid_t tid,
                  int status, uint64_t now);
