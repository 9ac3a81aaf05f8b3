#include "analyse/timeline/scope.h"

#include "base/text.h"

static bool has_group(const struct scope *scope, const char *name)
{
    VEC_EACH (group, &scope->groups)
        if (!strcmp(*group, name))
            return true;
    return false;
}

static void find_states(struct scope *scope)
{
    bool *has = scope->has_state;

    has[STATE_UNKNOWN] = true;
    if (!scope->has_switches)
        return;
    has[STATE_RUNNING] = has[STATE_WAITING] = has[STATE_CPU_WAIT] = true;
    has[STATE_OWN_CODE] = has[STATE_SYSCALL] = has[STATE_KERNEL] = scope->has_syscalls;
    has[STATE_FAULT] = scope->has_faults;
    has[STATE_IRQ] = has_group(scope, "irqs");
    has[STATE_SOFTIRQ] = has_group(scope, "softirqs");
    has[STATE_IO_WAIT] = has[STATE_ASLEEP] = scope->has_wait_causes;
    has[STATE_BLOCKED] = has[STATE_STOPPED] = has[STATE_RECORDER] = scope->has_wait_causes;
}

static void write_notes(struct scope *scope)
{
    const bool *has = scope->has_state;
    string_list *notes = &scope->notes;

    if (!scope->has_switches) {
        VEC_PUSH(notes, "Without the group sched, what a thread did with its time is unknown.");
        return;
    }
    if (!scope->has_syscalls)
        VEC_PUSH(notes, "Without system calls, own code cannot be told from the kernel's.");
    if (!scope->has_syscalls && scope->has_wait_causes)
        VEC_PUSH(notes, "Without system calls, some waits for the recorder count as asleep.");
    if (scope->has_syscalls && !has[STATE_FAULT])
        VEC_PUSH(notes, "The time of page faults counts for the code that caused them.");
    if (scope->has_syscalls && !(has[STATE_IRQ] && has[STATE_SOFTIRQ]))
        VEC_PUSH(notes, "Interrupts that were not recorded count for the code that they stopped.");
    if (!scope->has_wait_causes)
        VEC_PUSH(notes, "Without BPF, a wait for a CPU is known only after preemption.");
}

void scope_fill(struct scope *scope, const struct trace_schema *schema)
{
    const char *groups = trace_schema_property(schema, "kernel_groups");

    if (!groups)
        return;
    for (char *rest = arena_strdup(&scope->arena, groups), *name; (name = strsep(&rest, ","));)
        if (*name)
            VEC_PUSH(&scope->groups, name);

    bool is_from_perf = text_equal(trace_schema_property(schema, "kernel_source"), "perf");
    scope->has_kernel = true;
    scope->has_all_threads = text_equal(trace_schema_property(schema, "kernel_scope"), "all");
    scope->has_syscalls = has_group(scope, "syscalls");
    scope->has_switches = has_group(scope, "sched");
    scope->has_wait_causes = scope->has_switches && !is_from_perf;
    scope->has_faults = has_group(scope, "faults");
    scope->has_process_life = has_group(scope, "process");
    scope->has_idle_time = scope->has_all_threads && scope->has_switches;
    scope->cpu_count = strtoull(trace_schema_property(schema, "cpus") ?: "0", NULL, 10);
    find_states(scope);
    write_notes(scope);
}

void scope_free(struct scope *scope)
{
    VEC_FREE(&scope->groups);
    VEC_FREE(&scope->notes);
    arena_free(&scope->arena);
}
