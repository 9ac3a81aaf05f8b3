#include "analyse/timeline/task-tree.h"

#include <string.h>

void tasks_start(struct tasks *tasks, const struct trace_schema *schema, const struct scope *scope)
{
    tasks->scope = scope;
    tasks->kinds = xcalloc(schema->classes.count, sizeof *tasks->kinds);
    VEC_EACH (class, &schema->classes)
        tasks->kinds[(*class)->id] =
            scope->has_kernel ? kernel_event_of(*class) : NOT_A_KERNEL_EVENT;
}

static struct id_holder *look_up_holder(struct tasks *tasks, struct ids ids)
{
    struct id_holder *holder = map_get(&tasks->holders_by_ids, (const char *)&ids, sizeof ids);

    if (!holder) {
        holder = arena_alloc(&tasks->arena, sizeof *holder);
        holder->ids = ids;
        *map_slot(&tasks->holders_by_ids, (const char *)&holder->ids, sizeof ids) = holder;
    }
    return holder;
}

static inline struct id_holder *find_holder(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
    struct id_holder **recent = &tasks->recent[tid % TASK_CACHE_SIZE];

    if (!*recent || (*recent)->ids.tid != tid || (*recent)->ids.pid != pid)
        *recent = look_up_holder(tasks, (struct ids){pid, tid});
    return *recent;
}

struct recorded_thread *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
    return find_holder(tasks, pid, tid)->thread;
}

static struct recorded_process *find_process(const struct tasks *tasks, uint32_t pid)
{
    return map_get(&tasks->processes_by_pid, (const char *)&pid, sizeof pid);
}

static void mark_exited(struct recorded_thread *thread)
{
    thread->process->live_count -= !thread->has_exited;
    thread->has_exited = true;
}

void tasks_mark_gone(struct recorded_thread *thread)
{
    mark_exited(thread);
    thread->is_gone = true;
}

static struct recorded_process *add_process(struct tasks *tasks, uint32_t pid)
{
    struct recorded_process *earlier = find_process(tasks, pid);
    struct recorded_process *process = arena_alloc(&tasks->arena, sizeof *process);

    if (earlier)
        VEC_EACH (thread, &earlier->threads)
            tasks_mark_gone(*thread);
    *process = (struct recorded_process){.index = tasks->processes.count,
                                         .pid = pid,
                                         .status = -1,
                                         .first = earlier ? earlier->first : process};
    *map_slot(&tasks->processes_by_pid, (const char *)&process->pid, sizeof pid) = process;
    VEC_PUSH(&tasks->processes, process);
    return process;
}

static struct recorded_thread *add_thread(struct tasks *tasks, struct id_holder *holder,
                                          struct recorded_process *process)
{
    struct recorded_thread *thread = arena_alloc(&tasks->arena, sizeof *thread);

    if (holder->thread)
        tasks_mark_gone(holder->thread);
    *thread = (struct recorded_thread){tasks->threads.count, process, .tid = holder->ids.tid};
    memcpy(thread->name, process->name, TRACE_NAME_SIZE);
    VEC_PUSH(&tasks->threads, thread);
    VEC_PUSH(&process->threads, thread);
    process->live_count++;
    process->has_exited = false;
    return holder->thread = thread;
}

/* An exec ends all other threads first, and then gives the survivor the process's id. */
static struct recorded_thread *find_survivor(const struct recorded_process *process)
{
    if (process->live_count == 1)
        for (size_t i = process->threads.count; i-- > 0;)
            if (!process->threads.items[i]->has_exited)
                return process->threads.items[i];
    return NULL;
}

/* For ids that no fork announced, because it was earlier, lost or not recorded. */
static struct recorded_thread *meet_thread(struct tasks *tasks, struct id_holder *holder)
{
    struct recorded_process *process = find_process(tasks, holder->ids.pid);

    if (process && holder->thread && holder->ids.tid == holder->ids.pid) {
        struct recorded_thread *survivor = find_survivor(process);

        if (survivor)
            return holder->thread = survivor;
        if (process->live_count == 0)
            process = NULL;
    }
    return add_thread(tasks, holder, process ?: add_process(tasks, holder->ids.pid));
}

static inline struct recorded_thread *find_thread(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
    struct id_holder *holder = find_holder(tasks, pid, tid);

    return holder->thread && !holder->thread->is_gone ? holder->thread : meet_thread(tasks, holder);
}

/* Either side of a wake-up may be outside the tree that is traced. */
static struct recorded_thread *find_party(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
    if (!tasks_can_trace(tid))
        return NULL;

    struct recorded_thread *thread = tasks_find(tasks, pid, tid);
    if (!thread)
        return tasks->scope->has_all_threads ? find_thread(tasks, pid, tid) : NULL;
    return thread->is_gone ? NULL : thread;
}

static void rename_thread(const struct tasks *tasks, struct recorded_thread *thread,
                          bool names_process, const char *name, struct task_step *step)
{
    if (tasks->is_looking_ahead || !*name)
        return;
    strncpy(thread->name, name, TRACE_NAME_SIZE - 1);
    if (names_process && memcmp(thread->process->name, thread->name, TRACE_NAME_SIZE) != 0) {
        memcpy(thread->process->name, thread->name, TRACE_NAME_SIZE);
        step->renamed = thread->process;
    }
}

static void take_snapshot(struct tasks *tasks, const struct trace_event *event,
                          const struct trace_value *values, struct task_step *step)
{
    struct recorded_process *process = step->thread->process;
    bool is_leader = event->tid == event->pid;
    const char *command = values[3].string;

    rename_thread(tasks, step->thread, is_leader || !*process->name, values[2].string, step);
    process->is_in_snapshot = true;
    process->parent_pid = values[0].unsigned_integer;
    if (*command && !process->command)
        process->command = arena_strdup(&tasks->arena, command);
    if (is_leader)
        process->is_kernel = !process->command && tasks->scope->has_all_threads;
    if (values[1].unsigned_integer == KERNEL_DIES)
        mark_exited(step->thread);
}

static void take_fork(struct tasks *tasks, uint32_t pid, uint32_t tid, struct task_step *step)
{
    const struct recorded_thread *parent = step->thread;

    if (!tasks_can_trace(tid))
        return;

    struct recorded_process *process = pid == tid ? NULL : find_process(tasks, pid);
    if (!process) {
        process = add_process(tasks, pid);
        if (parent) {
            process->parent = parent->process;
            process->command = parent->process->command;
            process->is_kernel = parent->process->is_kernel;
            memcpy(process->name, parent->name, TRACE_NAME_SIZE);
        }
    }
    step->other = add_thread(tasks, find_holder(tasks, pid, tid), process);
    if (parent)
        memcpy(step->other->name, parent->name, TRACE_NAME_SIZE);
}

static void take_exec(struct tasks *tasks, const struct trace_event *event,
                      const struct trace_value *values, struct task_step *step)
{
    struct recorded_process *process = step->thread->process;
    struct id_holder *old = find_holder(tasks, event->pid, values[0].unsigned_integer);
    struct recorded_thread *caller = old->thread && !old->thread->has_exited ? old->thread
                                     : step->thread->has_exited ? find_survivor(process)
                                                                : NULL;

    if (caller && caller != step->thread) {
        tasks_mark_gone(step->thread);
        step->thread = find_holder(tasks, event->pid, event->tid)->thread = caller;
    }
    if (old->ids.tid != event->tid)
        old->thread = NULL;
    process->is_kernel = false;
    rename_thread(tasks, step->thread, true, values[1].string, step);
    if (!tasks->is_looking_ahead)
        process->command = *values[2].string ? arena_strdup(&tasks->arena, values[2].string) : NULL;
}

static void take_exit(const struct tasks *tasks, struct recorded_thread *thread, int32_t status)
{
    mark_exited(thread);
    if (thread->process->live_count == 0 && !tasks->is_looking_ahead) {
        thread->process->has_exited = true;
        thread->process->status = status;
    }
}

/* An exec swaps the ids of its thread and the leader, whose last switch may be still to come. */
static void take_death(struct tasks *tasks, struct task_step *step)
{
    const struct recorded_process *process = step->thread->process;
    struct recorded_thread *leader = tasks_find(tasks, process->pid, process->pid);

    if (!step->thread->has_exited && process->live_count == 1 && leader && leader->has_exited &&
        !leader->is_gone)
        step->thread = leader;
    tasks_mark_gone(step->thread);
}

static void take_fields(struct tasks *tasks, const struct trace_event *event,
                        struct task_step *step)
{
    struct trace_value values[TRACE_MAX_FIELDS];

    trace_event_values(event, values);
    if (step->kind == KERNEL_WAKEUP) {
        step->other = find_party(tasks, values[0].unsigned_integer, values[1].unsigned_integer);
    } else if (step->kind == KERNEL_FORK) {
        take_fork(tasks, values[0].unsigned_integer, values[1].unsigned_integer, step);
    } else if (!step->thread) {
        return;
    } else if (step->kind == KERNEL_SNAPSHOT) {
        take_snapshot(tasks, event, values, step);
    } else if (step->kind == KERNEL_EXEC) {
        take_exec(tasks, event, values, step);
    } else if (step->kind == KERNEL_EXIT) {
        take_exit(tasks, step->thread, (int32_t)values[0].signed_integer);
    } else if (step->kind == KERNEL_RENAME) {
        uint32_t tid = values[0].unsigned_integer;
        struct recorded_thread *renamed = tasks_find(tasks, event->pid, tid);

        if (renamed)
            rename_thread(tasks, renamed, tid == event->pid, values[1].string, step);
    } else if (values[0].unsigned_integer == KERNEL_DIES) {
        take_death(tasks, step);
    }
}

static void take_kernel_event(struct tasks *tasks, const struct trace_event *event,
                              struct task_step *step)
{
    if (step->kind == KERNEL_WAKEUP)
        step->thread = find_party(tasks, event->pid, event->tid);
    else if (tasks_can_trace(event->tid))
        step->thread = find_thread(tasks, event->pid, event->tid);
    if (tasks_may_change(step->kind))
        take_fields(tasks, event, step);
}

static void take_other_event(struct tasks *tasks, const struct trace_event *event,
                             struct task_step *step)
{
    /* A thread's loss may be noted after its end. */
    if (event->class->id == TRACE_LOSS_CLASS) {
        if (trace_loss_is_shared(event))
            return;
        step->thread = tasks_find(tasks, event->pid, event->tid);
    }
    if (!step->thread)
        step->thread = find_thread(tasks, event->pid, event->tid);

    /* The name in a probe's packet is only a sample, so the kernel's events know better. */
    struct recorded_thread *thread = step->thread;
    if (tasks->scope->has_process_life ? !*thread->process->name
                                       : memcmp(thread->name, event->process, TRACE_NAME_SIZE) != 0)
        rename_thread(tasks, thread, true, event->process, step);
}

void tasks_take_change(struct tasks *tasks, struct trace_event *event, struct task_step *step)
{
    static const char idle_name[TRACE_NAME_SIZE] = "idle";

    *step = (struct task_step){.kind = tasks->kinds[event->class->id]};
    if (step->kind == NOT_A_KERNEL_EVENT)
        take_other_event(tasks, event, step);
    else
        take_kernel_event(tasks, event, step);
    if (step->thread && tasks->scope->has_kernel)
        event->process = step->thread->process->name;
    else if (step->kind != NOT_A_KERNEL_EVENT && event->tid == KERNEL_IDLE_THREAD)
        event->process = idle_name;
}

/* A snapshot is not taken in one instant, so it could show a process as its own ancestor. */
static void cut_cycle(struct recorded_process *start)
{
    size_t visitor = start->index + 1;

    for (struct recorded_process *process = start; process && !process->visitor;
         process = process->parent) {
        process->visitor = visitor;
        if (process->parent && process->parent->visitor == visitor)
            process->parent = NULL;
    }
}

void tasks_finish(struct tasks *tasks)
{
    VEC_EACH (each, &tasks->processes) {
        struct recorded_process *process = *each;
        const struct recorded_process *parent = find_process(tasks, process->parent_pid);

        if (!process->parent && process->parent_pid && parent && parent->first->is_in_snapshot)
            process->parent = parent->first;
    }
    VEC_EACH (process, &tasks->processes)
        cut_cycle(*process);
}

void tasks_free(struct tasks *tasks)
{
    VEC_EACH (process, &tasks->processes)
        VEC_FREE(&(*process)->threads);
    VEC_FREE(&tasks->processes);
    VEC_FREE(&tasks->threads);
    free(tasks->kinds);
    map_free(&tasks->processes_by_pid);
    map_free(&tasks->holders_by_ids);
    arena_free(&tasks->arena);
}
