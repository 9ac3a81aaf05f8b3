/* System calls. */
#pragma once

#include "ring.h"

enum {
    X86_TS_COMPAT = 1 << 1,
    ARM64_TIF_32BIT = 1 << 22,
    SMALLEST_PAGE = 4096,
};

/* The barrier keeps clang from merging two processors' loads into one that the kernel refuses. */
#define LOAD(place)                                                                                \
    ({                                                                                             \
        uint64_t value = (place);                                                                  \
        barrier_var(value);                                                                        \
        value;                                                                                     \
    })
#define X86_REGISTER(name) LOAD(((const struct pt_regs___x86 *)registers)->name)
#define ARM64_REGISTER(name) LOAD(((const struct pt_regs___arm64 *)registers)->name)

static __always_inline bool is_x86(void)
{
    return bpf_core_field_exists(((struct pt_regs___x86 *)0)->orig_ax);
}

static __always_inline uint32_t call_of(uint32_t number)
{
    bool is_32_bit = is_x86() ? current()->thread_info.status & X86_TS_COMPAT
                              : current()->thread_info.flags & ARM64_TIF_32BIT;

    return (number < CALL_NUMBER_MASK ? number : CALL_NUMBER_MASK) | (is_32_bit ? CALL_32_BIT : 0);
}

static __always_inline uint64_t stack_size(uint64_t pointer)
{
    uint64_t size = current()->mm->start_stack - pointer;

    return size < RECORD_STACK_SIZE ? size & -8 : RECORD_STACK_SIZE;
}

/* A page at a time, since one that is absent fails the whole of a read. It then reads as zeros. */
static __always_inline void copy_stack(struct record_stack *stack, const void *registers,
                                       uint64_t pointer, uint64_t size)
{
    uint64_t done = 0;

    stack->stack_pointer = pointer;
    stack->frame_pointer = is_x86() ? X86_REGISTER(bp) : ARM64_REGISTER(regs[29]);
    stack->link = is_x86() ? 0 : ARM64_REGISTER(regs[30]);
    for (int i = 0; i <= RECORD_STACK_SIZE / SMALLEST_PAGE && done < size; i++) {
        uint64_t part = SMALLEST_PAGE - (pointer + done) % SMALLEST_PAGE, offset = done;

        part = (part < size - done ? part : size - done) - 1;
        barrier_var(part);
        barrier_var(offset);
        part = part % SMALLEST_PAGE + 1;
        bpf_probe_read_user(stack->bytes + offset % RECORD_STACK_SIZE, part,
                            (const void *)(pointer + done));
        done += part;
    }
}

IN_WATCHED_TYPED(call_entry, "sys_enter")
{
    const void *registers = ARGUMENT(const void *, 0);
    uint64_t address = is_x86() ? X86_REGISTER(ip) : ARM64_REGISTER(pc);
    uint32_t call = call_of(ARGUMENT(uint32_t, 1));

    if (!settings.copies_stacks) {
        EMIT_NUMBER(ids, RECORD_CALL_ENTRY, call, address);
        return;
    }

    uint64_t pointer = is_x86() ? X86_REGISTER(sp) : ARM64_REGISTER(sp), size = stack_size(pointer);
    EMIT_WITH(ids, RECORD_CALL_ENTRY, call, sizeof(struct record_stack) + size,
              copy_stack((void *)extra, registers, pointer, size), address);
}

IN_WATCHED_TYPED(call_exit, "sys_exit")
{
    const void *registers = ARGUMENT(const void *, 0);
    int32_t number = is_x86() ? (int32_t)X86_REGISTER(orig_ax) : (int32_t)ARM64_REGISTER(syscallno);

    EMIT_NUMBER(ids, RECORD_CALL_EXIT, number == -1 ? CALL_UNKNOWN : call_of(number),
                ARGUMENT(uint64_t, 1));
}
