/* The table of threads that are under ptrace, and of their processes. */
#pragma once

#include <signal.h>

#include "record/agent/boot.h"
#include "record/patch/address-space.h"
#include "record/ptrace/waits.h"

enum {
    SYSCALL_STOP = SIGTRAP | 0x80,
};

/* What the program has set for SIGTRAP, as far as we have seen. */
struct trap_action {
    uint64_t handler;
    uint64_t instruction; /* the address of a system call instruction, or 0 */
    bool is_owed;         /* the kernel has reset it, and we have yet to put it back */
    bool is_fresh;        /* it has been read since the last tracees_tidy() */
    bool is_unread;       /* there was a handler at first, but no thread would stop */
    bool is_final;        /* no hit can reset it any more */
};

/* A process that is held: all its threads are traced, and so are those that it creates. */
struct process {
    pid_t pid;
    const struct address_space *address_space;
    size_t task_count;
    char name[16];
    struct trap_action action;
    siginfo_t redirected; /* the true cause of a signal that is on its way to the main thread */
};

enum task_state {
    TASK_FOLLOWED, /* only until its exec */
    TASK_HELD,
    TASK_LEAVING,   /* to be let go at its next stop */
    TASK_LAST,      /* stopped, to be let go after the other threads of its process */
    TASK_UNCLAIMED, /* stopped, until its parent tells us of it */
};

struct task {
    pid_t tid;
    enum task_state state;
    struct process *process; /* or NULL */
    unsigned age;            /* in calls of tracees_tidy() */
    struct next_program next_program;
    bool has_forked;
    uint64_t mask;     /* of blocked signals, when we last saw it */
    uint64_t paid_off; /* the time at which it will have full credit again */
    struct wait wait;
};

struct tracees {
    VEC(struct task) tasks;
    bool is_attached; /* the first process was running before the recorder came */
    bool is_released; /* tracees_release() has been called */
};

/* These return NULL if there is none. */
struct task *task_find(const struct tracees *tracees, pid_t tid);
struct process *process_find(const struct tracees *tracees, pid_t pid);

/* The process is freed when its last task is forgotten. */
struct process *process_new(pid_t pid, const struct address_space *address_space);
/* These invalidate pointers to other tasks. */
struct task *task_put(struct tracees *tracees, pid_t tid, enum task_state state,
                      struct process *process);
void task_forget(struct tracees *tracees, struct task *task);

/*
 * Stopping a thread at its system calls makes sigtrap.c and waits.c exact, but each stop is as slow
 * as a breakpoint. So stops are rationed: a thread has credit for at most 1,000 calls, and earns 20
 * a second. The rate is low so that waiting for a busy recorder does not earn back what a stop
 * costs. Times are in nanoseconds.
 */
bool task_has_credit(const struct task *task, uint64_t now);
void task_pay_for_call(struct task *task, uint64_t now);
/* Caps the credit at 100 calls, for a thread that may be one of many or has no sites to stop at. */
void task_limit_credit(struct task *task, uint64_t now);

/* For a thread that is stopped. */
uint64_t thread_mask(pid_t tid);
void thread_set_mask(pid_t tid, uint64_t mask);
