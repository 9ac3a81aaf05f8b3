#include "analyse/timeline/task-tree.h"

#include <string.h>

/* A pid and tid, and the latest thread that had them. */
struct id_holder {
    struct task_ids {
        uint32_t pid;
        uint32_t tid;
    } ids;
    struct recorded_thread *thread; /* or NULL */
};

static bool is_traceable(uint32_t tid)
{
    return tid != KERNEL_IDLE_THREAD && tid != KERNEL_HIDDEN_THREAD;
}

void tasks_start(struct tasks *tasks, const struct trace_schema *schema, const struct scope *scope)
{
    tasks->scope = scope;
    tasks_add_classes(tasks, schema);
}

void tasks_add_classes(struct tasks *tasks, const struct trace_schema *schema)
{
    tasks->kinds = xreallocarray(tasks->kinds, schema->classes.count, sizeof *tasks->kinds);
    for (size_t id = tasks->class_count; id < schema->classes.count; id++)
        tasks->kinds[id] = tasks->scope->has_kernel ? kernel_event_of(schema->classes.items[id])
                                                    : NOT_A_KERNEL_EVENT;
    tasks->class_count = schema->classes.count;
}

static __attribute__((noinline)) struct id_holder *look_up_holder(struct tasks *tasks,
                                                                  struct task_ids ids)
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
        *recent = look_up_holder(tasks, (struct task_ids){pid, tid});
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
    if (!thread->has_exited)
        thread->process->live_count--;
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
    *process =
        (struct recorded_process){.index = tasks->processes.count,
                                  .pid = pid,
                                  .status = -1,
                                  .first_with_pid = earlier ? earlier->first_with_pid : process};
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

/* Returns the process's only live thread, or NULL. An exec kills all threads but its caller. */
static struct recorded_thread *find_exec_survivor(const struct recorded_process *process)
{
    if (process->live_count == 1)
        for (size_t i = process->threads.count; i-- > 0;)
            if (!process->threads.items[i]->has_exited)
                return process->threads.items[i];
    return NULL;
}

/*
 * Finds or adds the thread for ids that no fork event announced. The fork may have been before the
 * recording, or lost, or not among the recorded groups.
 */
static __attribute__((noinline)) struct recorded_thread *
add_unannounced_thread(struct tasks *tasks, struct id_holder *holder)
{
    struct recorded_process *process = find_process(tasks, holder->ids.pid);

    if (process && holder->thread && holder->ids.tid == holder->ids.pid) {
        struct recorded_thread *survivor = find_exec_survivor(process);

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

    if (holder->thread && !holder->thread->is_gone)
        return holder->thread;
    return add_unannounced_thread(tasks, holder);
}

/* Returns NULL for a thread outside the traced processes, as either side of a wake-up may be. */
static struct recorded_thread *find_if_traced(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
    if (!is_traceable(tid))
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

    if (!is_traceable(tid))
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

/* If a thread other than the leader calls exec, it takes over the leader's tid. */
static void take_exec(struct tasks *tasks, const struct trace_event *event,
                      const struct trace_value *values, struct task_step *step)
{
    struct recorded_process *process = step->thread->process;
    struct id_holder *old = find_holder(tasks, event->pid, values[0].unsigned_integer);
    struct recorded_thread *caller = NULL;

    if (old->thread && !old->thread->has_exited)
        caller = old->thread;
    else if (step->thread->has_exited)
        caller = find_exec_survivor(process);
    if (caller && caller != step->thread) {
        tasks_mark_gone(step->thread);
        step->thread = find_holder(tasks, event->pid, event->tid)->thread = caller;
    }
    if (old->ids.tid != event->tid)
        old->thread = NULL;
    process->is_kernel = false;
    rename_thread(tasks, step->thread, true, values[1].string, step);

    /* Without a command line there is only the program's path. */
    bool has_command = trace_class_field(event->class, KERNEL_COMMAND_FIELD) == 4 &&
                       event->class->fields[3].type == TRACE_STRING && *values[3].string;
    const char *command = values[has_command ? 3 : 2].string;
    if (!tasks->is_looking_ahead)
        process->command = *command ? arena_strdup(&tasks->arena, command) : NULL;
}

static void take_exit(const struct tasks *tasks, struct recorded_thread *thread, int32_t status)
{
    mark_exited(thread);
    if (thread->process->live_count == 0 && !tasks->is_looking_ahead) {
        thread->process->has_exited = true;
        thread->process->status = status;
    }
}

/*
 * Takes a thread's final context switch. During an exec by another thread, the dying leader swaps
 * tids with that thread, so a death that seems to be the survivor's is really the leader's.
 */
static void take_death(struct tasks *tasks, struct task_step *step)
{
    const struct recorded_process *process = step->thread->process;
    struct recorded_thread *leader = tasks_find(tasks, process->pid, process->pid);
    bool is_only_live_thread = !step->thread->has_exited && process->live_count == 1;
    bool leader_is_dying = leader && leader->has_exited && !leader->is_gone;

    if (is_only_live_thread && leader_is_dying)
        step->thread = leader;
    tasks_mark_gone(step->thread);
}

static void take_rename(struct tasks *tasks, const struct trace_event *event,
                        const struct trace_value *values, struct task_step *step)
{
    uint32_t tid = values[0].unsigned_integer;
    struct recorded_thread *renamed = tasks_find(tasks, event->pid, tid);

    if (renamed)
        rename_thread(tasks, renamed, tid == event->pid, values[1].string, step);
}

/* The numbers of the fields that are read here are those of kernel_classes in trace/kernel.c. */
static void take_kernel_event(struct tasks *tasks, const struct trace_event *event,
                              struct task_step *step)
{
    struct trace_value values[TRACE_MAX_FIELDS];

    if (step->kind == KERNEL_WAKEUP) {
        step->thread = find_if_traced(tasks, event->pid, event->tid);
        step->other =
            find_if_traced(tasks, trace_event_number(event, 0), trace_event_number(event, 1));
        return;
    }
    if (is_traceable(event->tid))
        step->thread = find_thread(tasks, event->pid, event->tid);
    if (step->kind == KERNEL_FORK)
        take_fork(tasks, trace_event_number(event, 0), trace_event_number(event, 1), step);
    if (!step->thread)
        return;
    switch (step->kind) {
    case KERNEL_SNAPSHOT:
        trace_event_values(event, values);
        take_snapshot(tasks, event, values, step);
        break;
    case KERNEL_EXEC:
        trace_event_values(event, values);
        take_exec(tasks, event, values, step);
        break;
    case KERNEL_RENAME:
        trace_event_values(event, values);
        take_rename(tasks, event, values, step);
        break;
    case KERNEL_EXIT:
        take_exit(tasks, step->thread, (int32_t)trace_event_number(event, 0));
        break;
    case KERNEL_SWITCH_OUT:
        if (trace_event_number(event, 0) == KERNEL_DIES)
            take_death(tasks, step);
        break;
    default:
        break;
    }
}

/*
 * Whether to rename a thread after the name in its probe's packet. The recorder only samples that
 * name now and then, so if the kernel's events report names, it serves only until there is one.
 */
static bool takes_packet_name(const struct tasks *tasks, const struct recorded_thread *thread,
                              const char *name)
{
    if (tasks->scope->has_process_life)
        return !*thread->process->name;
    return memcmp(thread->name, name, TRACE_NAME_SIZE) != 0;
}

static void take_probe_or_loss(struct tasks *tasks, const struct trace_event *event,
                               struct task_step *step)
{
    /* A loss may be written after its thread has ended, and must not start a new thread. */
    if (event->class->id == TRACE_LOSS_CLASS) {
        if (trace_loss_is_shared(event))
            return;
        step->thread = tasks_find(tasks, event->pid, event->tid);
    }
    if (!step->thread)
        step->thread = find_thread(tasks, event->pid, event->tid);
    if (takes_packet_name(tasks, step->thread, event->process))
        rename_thread(tasks, step->thread, true, event->process, step);
}

void tasks_take(struct tasks *tasks, struct trace_event *event, struct task_step *step)
{
    static const char idle_name[TRACE_NAME_SIZE] = "idle";

    *step = (struct task_step){.kind = tasks->kinds[event->class->id]};
    if (trace_event_is_mark(event))
        step->mark = trace_mark_of(event);
    else if (step->kind == NOT_A_KERNEL_EVENT)
        take_probe_or_loss(tasks, event, step);
    else
        take_kernel_event(tasks, event, step);
    if (step->thread && tasks->scope->has_kernel)
        event->process = step->thread->process->name;
    else if (step->kind != NOT_A_KERNEL_EVENT && event->tid == KERNEL_IDLE_THREAD)
        event->process = idle_name;
}

/*
 * Breaks any cycle of parents above this process. The snapshot is not taken in one instant, so with
 * reused pids it could show a process as its own ancestor.
 */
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

        if (process->parent || !process->parent_pid || !parent)
            continue;
        if (parent->first_with_pid->is_in_snapshot)
            process->parent = parent->first_with_pid;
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
