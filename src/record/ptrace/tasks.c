#include "record/ptrace/tasks.h"

#include <sys/ptrace.h>

enum {
    FULL_CREDIT = 1000,
    LIMITED_CREDIT = 100,
};

static const uint64_t call_price = 50 * UINT64_C(1000000);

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

struct process *process_new(pid_t pid, const struct address_space *address_space)
{
    struct process *process = xcalloc(1, sizeof *process);

    process->pid = pid;
    process->address_space = address_space;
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

bool task_has_credit(const struct task *task, uint64_t now)
{
    return task->paid_off < now + FULL_CREDIT * call_price;
}

void task_pay_for_call(struct task *task, uint64_t now)
{
    task->paid_off = (task->paid_off > now ? task->paid_off : now) + call_price;
}

void task_limit_credit(struct task *task, uint64_t now)
{
    uint64_t least = now + (FULL_CREDIT - LIMITED_CREDIT) * call_price;

    if (task->paid_off < least)
        task->paid_off = least;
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
