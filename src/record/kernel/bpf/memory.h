/* Page faults, pages and swap. */
#pragma once

#include "syscall-events.h"
#include "processes.h"

enum {
    WAIT_FRAMES = 12,
};

AT_FAULT(fault_entry)
{
    uint64_t instruction = is_x86() ? LOAD(((struct bpf_perf_event_data___x86 *)fault)->regs.ip)
                                    : LOAD(((struct bpf_perf_event_data___arm64 *)fault)->regs.pc);

    EMIT(ids, RECORD_FAULT_ENTRY, fault->addr, instruction >> 63, instruction);
}

AT_FAULT(minor_fault)
{
    EMIT(ids, RECORD_FAULT_EXIT, false);
}

AT_FAULT(major_fault)
{
    EMIT(ids, RECORD_FAULT_EXIT, true);
}

IN_WATCHED(page_alloc)
{
    if (ARGUMENT(uint64_t, 0))
        EMIT(ids, RECORD_PAGE_ALLOC, disguise(ARGUMENT(uint64_t, 0)), ARGUMENT(uint32_t, 1));
}

IN_WATCHED(page_free)
{
    EMIT(ids, RECORD_PAGE_FREE, disguise(ARGUMENT(uint64_t, 0)), ARGUMENT(uint32_t, 1));
}

static __always_inline bool starts_with(const char *text, const char *prefix, int length)
{
    int difference = 0;

#pragma unroll
    for (int i = 0; i < length; i++)
        difference |= text[i] ^ prefix[i];
    return !difference;
}

/* No tracepoint marks a wait for a page, but the stack of the thread that waits does. */
static __always_inline bool waits_for_page(const struct arguments *arguments)
{
    static const char function[] SEC(".rodata.format") = "folio_wait_bit";
    uint64_t frames[WAIT_FRAMES] = {0};
    char name[SYMBOL_SIZE] = "";

    bpf_get_stack((void *)arguments, frames, sizeof frames, 0);
#pragma unroll
    for (int i = 0; i < WAIT_FRAMES; i++) {
        put_symbol(name, frames[i]);
        if (starts_with(name, function, sizeof function - 1))
            return true;
    }
    return false;
}

struct notes page_waiters SEC(".maps");

IN_WATCHED(page_wait_start)
{
    if (state_at_switch(arguments) & STATE_WAITS_FOR_IO && waits_for_page(arguments)) {
        bpf_map_update_elem(&page_waiters, &ids, &ids, 0);
        EMIT(ids, RECORD_PAGE_WAIT_START, );
    }
}

PROGRAM(page_wait_end)
{
    uint64_t next = watched(TASK(2));

    if (next != HIDDEN_IDS && bpf_map_lookup_elem(&page_waiters, &next)) {
        bpf_map_delete_elem(&page_waiters, &next);
        EMIT(next, RECORD_PAGE_WAIT_END, );
    }
    return 0;
}

static long note_anonymous(struct task_struct *task, struct vm_area_struct *area, bool *answer)
{
    (void)task;
    *answer = !area->vm_file;
    return 0;
}

/* Memory without a file can only be read back from swap. */
AT_FAULT(swap_in)
{
    bool is_anonymous = false;

    bpf_find_vma(current(), fault->addr, note_anonymous, &is_anonymous, 0);
    if (is_anonymous)
        EMIT(ids, RECORD_SWAP_IN, fault->addr);
}

IN_WATCHED(swap_out)
{
    unsigned long flags = 0;

    bpf_probe_read_kernel(&flags, sizeof flags, ARGUMENT(const void *, 0));
    if (flags >> bpf_core_enum_value(enum pageflags, PG_swapbacked) & 1)
        EMIT(ids, RECORD_SWAP_OUT, disguise(ARGUMENT(uint64_t, 0)));
}
