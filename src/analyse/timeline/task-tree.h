/*
 * Follows the processes and threads of a trace through forks, execs, renames and exits. When the
 * kernel reuses an id, that is a new process or thread here. When exec gives a thread the id of its
 * process, it remains the same thread.
 */
#pragma once

#include "analyse/timeline/scope.h"
#include "base/map.h"
#include "trace/kernel.h"
#include "trace/marks.h"

enum {
    TASK_CACHE_SIZE = 256,
};

struct recorded_process {
    size_t index; /* counts from 0, in the order in which processes appear in the trace */
    uint32_t pid;
    struct recorded_process *parent; /* NULL if not known; no process is its own ancestor */
    char name[TRACE_NAME_SIZE];      /* its latest name, which may be empty */
    const char *command;             /* its command line, or the path of its latest exec, or NULL */
    VEC(struct recorded_thread *) threads; /* in the order in which they appear */
    bool has_exited;
    int32_t status; /* its exit status, as from wait(); negative if that is not known */
    bool is_kernel; /* it is a kernel thread */

    /* The rest is private to task-tree.c. */
    size_t live_count;                       /* how many of its threads have not exited */
    bool is_in_snapshot;                     /* it existed when the recording began */
    uint32_t parent_pid;                     /* as the snapshot gave it */
    struct recorded_process *first_with_pid; /* itself, unless its pid is a reused one */
    size_t visitor;                          /* a mark for the search for cycles of parents */
};

struct recorded_thread {
    size_t index; /* counts from 0, in the order in which threads appear in the trace */
    struct recorded_process *process;
    uint32_t tid;               /* its first id; an exec may give it another */
    char name[TRACE_NAME_SIZE]; /* its latest name, which may be empty */
    bool has_exited;            /* it has begun to exit, and may still run in the kernel */
    bool is_gone;               /* it will never run again, so its ids are free for reuse */
};

/* What tasks_take() found out about one event. Any of the pointers may be NULL. */
struct task_step {
    enum kernel_event kind;
    enum trace_mark mark;
    /* The event's thread. NULL for the idle thread, an untraced thread, a mark or a shared loss. */
    struct recorded_thread *thread;
    struct recorded_thread *other;    /* the thread that the event forked or woke */
    struct recorded_process *renamed; /* the process whose name the event changed */
};

struct tasks {
    VEC(struct recorded_process *) processes; /* by index */
    VEC(struct recorded_thread *) threads;    /* by index */
    enum kernel_event *kinds;                 /* by class id */
    size_t class_count;
    /*
     * Set this after the selected window, so that later events change no name, command or status.
     */
    bool is_looking_ahead;

    const struct scope *scope;
    struct map processes_by_pid;
    struct map holders_by_ids;
    /* A cache in front of `holders_by_ids`, by tid, which saves a hash lookup for most events. */
    struct id_holder *recent[TASK_CACHE_SIZE];
    struct arena arena;
};

/* Fills a zeroed value. The scope must outlive it. */
void tasks_start(struct tasks *tasks, const struct trace_schema *schema, const struct scope *scope);
/* Takes the classes that the schema has gained. */
void tasks_add_classes(struct tasks *tasks, const struct trace_schema *schema);
/*
 * Updates the tree for the next event, and finds the event's thread. In a trace with kernel events,
 * it also sets the event's `process` to the process's current name.
 */
void tasks_take(struct tasks *tasks, struct trace_event *event, struct task_step *step);
/* Returns the latest thread that had these ids, or NULL. */
struct recorded_thread *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid);
/* Marks the thread as dead, so that a later event with its ids starts a new thread. */
void tasks_mark_gone(struct recorded_thread *thread);
/* After the last event, links the processes that existed at the start to their parents. */
void tasks_finish(struct tasks *tasks);
void tasks_free(struct tasks *tasks);
