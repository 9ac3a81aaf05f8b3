/* The threads that are under ptrace. */
#pragma once

#include "record/layout.h"
#include "record/waits.h"

/* A process that is held: all its threads are traced, and so are those that it creates. */
struct process {
    pid_t pid;
    const struct layout *layout;
    size_t task_count;
    char name[16];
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
    bool can_have_agent;     /* these two are from tracees_expect_exec() */
    char next_name[16];
    struct wait wait;
};

struct tracees {
    VEC(struct task) tasks;
};

struct session;

/* These return false, with errno, if ptrace is refused. */
bool tracees_follow(struct tracees *tracees, pid_t tid);
bool tracees_hold(struct session *session, pid_t pid, const struct layout *layout);

/* Does what it can of the work for an exec while the kernel is still busy with it. */
void tracees_expect_exec(struct session *session, pid_t tid, const char *name);
void tracees_unfollow(struct tracees *tracees, pid_t tid);
void tracees_set_layout(struct tracees *tracees, pid_t pid, const struct layout *layout);

/* Takes what waitpid() gave. */
void tracees_handle(struct session *session, pid_t tid, int status);
void tracees_tidy(struct session *session);

/* Removes every breakpoint. We may exit once no task is leaving. */
void tracees_release(struct tracees *tracees);
bool tracees_are_leaving(const struct tracees *tracees);
void tracees_free(struct tracees *tracees);
