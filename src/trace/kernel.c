#include "trace/kernel.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

const struct trace_class kernel_classes[KERNEL_EVENT_COUNT] = {
    [KERNEL_SNAPSHOT] = KERNEL_CLASS("snapshot", {"parent_pid", TRACE_U32}, {"wait", TRACE_U8},
                                     {"name", TRACE_STRING}, {"command", TRACE_STRING}),
    [KERNEL_SYSCALL_ENTRY] =
        KERNEL_CLASS("syscall_entry_", {"address", TRACE_POINTER}, {"caller", TRACE_STRING}),
    [KERNEL_SYSCALL_EXIT] = KERNEL_CLASS("syscall_exit_", {"result", TRACE_S64}),
    [KERNEL_FAULT_ENTRY] =
        KERNEL_CLASS("page_fault_entry", {"address", TRACE_POINTER}, {"in_kernel", TRACE_U8}),
    [KERNEL_FAULT_EXIT] = KERNEL_CLASS("page_fault_exit", {"major", TRACE_U8}),
    [KERNEL_IRQ_ENTRY] = KERNEL_CLASS("irq_entry", {"irq", TRACE_S32}, {"name", TRACE_STRING}),
    [KERNEL_IRQ_EXIT] = KERNEL_CLASS("irq_exit", {"irq", TRACE_S32}),
    [KERNEL_SOFTIRQ_ENTRY] = KERNEL_CLASS("softirq_entry", {"name", TRACE_STRING}),
    [KERNEL_SOFTIRQ_EXIT] = KERNEL_CLASS("softirq_exit", {"name", TRACE_STRING}),
    [KERNEL_SWITCH_OUT] = KERNEL_CLASS("switch_out", {"wait", TRACE_U8}, {"next_tid", TRACE_U32}),
    [KERNEL_SWITCH_IN] = KERNEL_CLASS("switch_in", {"previous_tid", TRACE_U32}),
    [KERNEL_WAKEUP] = KERNEL_CLASS("wakeup", {"woken_pid", TRACE_U32}, {"woken_tid", TRACE_U32}),
    [KERNEL_FORK] = KERNEL_CLASS("fork", {"child_pid", TRACE_U32}, {"child_tid", TRACE_U32}),
    [KERNEL_EXEC] = KERNEL_CLASS("exec", {"old_tid", TRACE_U32}, {"name", TRACE_STRING},
                                 {"path", TRACE_STRING}),
    [KERNEL_RENAME] = KERNEL_CLASS("rename", {"renamed_tid", TRACE_U32}, {"name", TRACE_STRING}),
    [KERNEL_EXIT] = KERNEL_CLASS("exit", {"status", TRACE_S32}),
    [KERNEL_FREE] =
        KERNEL_CLASS("process_free", {"freed_pid", TRACE_U32}, {"freed_tid", TRACE_U32}),
};

static bool extends(const struct trace_class *class, const struct trace_class *base)
{
    bool is_pattern = text_ends_with(base->name, "_");

    if (!text_starts_with(class->name, base->name))
        return false;

    /* A pattern must be followed by a system call's name, and any other name by nothing. */
    bool has_suffix = strlen(class->name) > strlen(base->name);
    if (has_suffix != is_pattern || class->field_count < base->field_count)
        return false;
    for (size_t i = 0; i < base->field_count; i++)
        if (class->fields[i].type != base->fields[i].type ||
            strcmp(class->fields[i].name, base->fields[i].name) != 0)
            return false;
    return true;
}

enum kernel_event kernel_event_of(const struct trace_class *class)
{
    if (!class->names_thread || !text_starts_with(class->name, KERNEL_PROVIDER ":"))
        return NOT_A_KERNEL_EVENT;
    for (enum kernel_event event = KERNEL_SNAPSHOT; event < KERNEL_EVENT_COUNT; event++)
        if (extends(class, &kernel_classes[event]))
            return event;
    return KERNEL_OTHER;
}

const char *kernel_syscall_of(const struct trace_class *class)
{
    return class->name + strlen(kernel_classes[kernel_event_of(class)].name);
}
