#include "record/tasks.h"

#include <sys/ptrace.h>

struct task *task_find(const struct tracees *tracees, pid_t tid)
{
    VEC_EACH (task, &tracees->tasks)
        if (task->tid == tid)
            return task;
    return NULL;
}

struct process *process_find(const struct tracees *tracees, pid_t pid)
{
    VEC_EACH (task, &tracees->tasks)
        if (task->process && task->process->pid == pid)
            return task->process;
    return NULL;
}

struct process *process_new(pid_t pid, const struct layout *layout)
{
    struct process *process = xcalloc(1, sizeof *process);

    process->pid = pid;
    process->layout = layout;
    proc_name(pid, process->name);
    return process;
}

struct task *task_put(struct tracees *tracees, pid_t tid, enum task_state state,
                      struct process *process)
{
    struct task *task = task_find(tracees, tid);

    if (!task) {
        VEC_PUSH(&tracees->tasks, (struct task){.tid = tid});
        task = &tracees->tasks.items[tracees->tasks.count - 1];
    }
    task->state = state;
    if (process && !task->process) {
        task->process = process;
        process->task_count++;
    }
    return task;
}

void task_forget(struct tracees *tracees, struct task *task)
{
    if (!task)
        return;

    struct process *process = task->process;
    *task = tracees->tasks.items[--tracees->tasks.count];
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow the count
    if (process && --process->task_count == 0)
        free(process);
}

uint64_t thread_mask(pid_t tid)
{
    uint64_t mask = 0;

    ptrace(PTRACE_GETSIGMASK, tid, sizeof mask, &mask);
    return mask;
}

void thread_set_mask(pid_t tid, uint64_t mask)
{
    ptrace(PTRACE_SETSIGMASK, tid, sizeof mask, &mask);
}
