/*
 * Who is who in a trace. An id that is used again names a new process or thread, and a thread stays
 * itself when exec gives it the id of its process.
 */
#pragma once

#include <string.h>

#include "analyse/timeline/scope.h"
#include "base/map.h"
#include "trace/kernel.h"
#include "trace/reader.h"

enum {
    TASK_CACHE_SIZE = 256,
};

struct recorded_process {
    size_t index; /* in the order of appearance, from 0 */
    uint32_t pid;
    struct recorded_process *parent; /* or NULL; never a cycle */
    char name[TRACE_NAME_SIZE];      /* the latest; may be empty */
    const char *command;             /* its command line, or the path of its latest exec; or NULL */
    VEC(struct recorded_thread *) threads; /* in the order of appearance */
    bool has_exited;
    int32_t status; /* then, as from wait(); negative if it is not known */
    bool is_kernel;

    size_t live_count;
    bool is_in_snapshot;
    uint32_t parent_pid;            /* in the snapshot */
    struct recorded_process *first; /* of those with its pid */
    size_t visitor;
};

struct recorded_thread {
    size_t index; /* in the order of appearance, from 0 */
    struct recorded_process *process;
    uint32_t tid;               /* the first that it had */
    char name[TRACE_NAME_SIZE]; /* the latest; may be empty */
    bool has_exited;            /* it may still run in the kernel for a while */
    bool is_gone;
};

/* The latest thread to have had a pair of ids. */
struct id_holder {
    struct ids {
        uint32_t pid;
        uint32_t tid;
    } ids;
    struct recorded_thread *thread;
};

/* What an event means for the tasks. Any of the pointers may be NULL. */
struct task_step {
    enum kernel_event kind;
    struct recorded_thread *thread;   /* NULL if it is idle or not traced, and for a shared loss */
    struct recorded_thread *other;    /* that was forked or woken */
    struct recorded_process *renamed; /* by the event */
};

struct tasks {
    VEC(struct recorded_process *) processes; /* by index */
    VEC(struct recorded_thread *) threads;    /* by index */
    enum kernel_event *kinds;                 /* by class */
    bool is_looking_ahead;                    /* names, commands and statuses stay as they are */

    const struct scope *scope;
    struct map processes_by_pid;
    struct map holders_by_ids;
    struct id_holder *recent[TASK_CACHE_SIZE];
    struct arena arena;
};

/* Fills a zeroed value. The scope must outlive it. */
void tasks_start(struct tasks *tasks, const struct trace_schema *schema, const struct scope *scope);
/* For tasks_take(). */
void tasks_take_change(struct tasks *tasks, struct trace_event *event, struct task_step *step);
/* The latest thread to have had these ids, or NULL. */
struct recorded_thread *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid);
/* For a thread whose last switch is missing. A later event with its ids is another thread's. */
void tasks_mark_gone(struct recorded_thread *thread);
/* Finds the parents of the processes that were there at the start. */
void tasks_finish(struct tasks *tasks);
void tasks_free(struct tasks *tasks);

static inline bool tasks_can_trace(uint32_t tid)
{
    return tid != KERNEL_IDLE_THREAD && tid != KERNEL_HIDDEN_THREAD;
}

static inline bool tasks_may_change(enum kernel_event kind)
{
    return kind == KERNEL_SNAPSHOT || kind == KERNEL_SWITCH_OUT ||
           (kind >= KERNEL_WAKEUP && kind <= KERNEL_EXIT);
}

/*
 * Takes each event in turn. With kernel events, it also gives the event its process's name. Most
 * events are of a recent thread and change nothing, and those need no call.
 */
TRACE_INLINE void tasks_take(struct tasks *tasks, struct trace_event *event, struct task_step *step)
{
    const struct id_holder *holder = tasks->recent[event->tid % TASK_CACHE_SIZE];
    enum kernel_event kind = tasks->kinds[event->class->id];
    struct recorded_thread *thread =
        holder && holder->ids.tid == event->tid && holder->ids.pid == event->pid ? holder->thread
                                                                                 : NULL;

    if (!thread || thread->is_gone || tasks_may_change(kind) ||
        event->class->id == TRACE_LOSS_CLASS ||
        (kind == NOT_A_KERNEL_EVENT ? memcmp(thread->name, event->process, TRACE_NAME_SIZE) != 0
                                    : !tasks_can_trace(event->tid))) {
        tasks_take_change(tasks, event, step);
        return;
    }
    *step = (struct task_step){kind, .thread = thread};
    if (tasks->scope->has_kernel)
        event->process = thread->process->name;
}
