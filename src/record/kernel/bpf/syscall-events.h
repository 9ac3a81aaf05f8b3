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

#define PICK(number, first, second, third, fourth, fifth)                                          \
    ((number) == 1   ? (first)                                                                     \
     : (number) == 2 ? (second)                                                                    \
     : (number) == 3 ? (third)                                                                     \
     : (number) == 4 ? (fourth)                                                                    \
                     : (fifth))

/* `number` counts from 1. */
static __always_inline uint64_t call_argument(const void *registers, uint32_t call, uint8_t number)
{
    if (!number)
        return 0;
    if (!is_x86())
        return PICK(number, ARM64_REGISTER(regs[0]), ARM64_REGISTER(regs[1]),
                    ARM64_REGISTER(regs[2]), ARM64_REGISTER(regs[3]), ARM64_REGISTER(regs[4]));
    if (call & CALL_32_BIT)
        return (uint32_t)PICK(number, X86_REGISTER(bx), X86_REGISTER(cx), X86_REGISTER(dx),
                              X86_REGISTER(si), X86_REGISTER(di));
    return PICK(number, X86_REGISTER(di), X86_REGISTER(si), X86_REGISTER(dx), X86_REGISTER(r10),
                X86_REGISTER(r8));
}

static __always_inline struct call_shape shape_of(uint32_t call)
{
    uint64_t number = call & CALL_NUMBER_MASK;

    barrier_var(number);
    if (number >= SYSCALL_NUMBERS)
        return (struct call_shape){0};
    return settings.shapes[call / CALL_32_BIT & 1][number];
}

/* A record's size must be known before it is begun, so its paths are first read to here. */
struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __uint(key_size, sizeof(uint32_t));
    __uint(value_size, 2 * (sizeof(struct record_path) + RECORD_PATH_SIZE + 8));
} path_space SEC(".maps");

/* Returns the size of the struct. */
static __always_inline uint64_t read_path(struct record_path *path, uint64_t address)
{
    uint64_t size = bpf_probe_read_user_str(path->text, RECORD_PATH_SIZE, (const void *)address);

    barrier_var(size);
    if (size > RECORD_PATH_SIZE)
        size = 0;
    size = (size + 7) & -8;
    path->address = address;
    path->size = size;
    return sizeof *path + size;
}

IN_WATCHED_TYPED(call_entry, "sys_enter")
{
    const void *registers = ARGUMENT(const void *, 0);
    uint64_t address = is_x86() ? X86_REGISTER(ip) : ARM64_REGISTER(pc);
    uint32_t call = call_of(ARGUMENT(uint32_t, 1));
    struct call_shape shape = shape_of(call);
    uint64_t descriptors = (uint32_t)call_argument(registers, call, shape.descriptors[0]) |
                           call_argument(registers, call, shape.descriptors[1]) << 32;

    if (!shape.paths[0] && !settings.copies_stacks) {
        EMIT_NUMBER(ids, RECORD_CALL_ENTRY, call, address, descriptors);
        return;
    }

    char *paths = bpf_map_lookup_elem(&path_space, &(uint32_t){0});
    uint64_t paths_size = 0, path_count = 0;
    if (!paths)
        return;
    for (; path_count < 2 && shape.paths[path_count]; path_count++)
        paths_size += read_path((void *)(paths + paths_size),
                                call_argument(registers, call, shape.paths[path_count]));
    if (!settings.copies_stacks) {
        EMIT_WITH(ids, RECORD_CALL_ENTRY, call, paths_size,
                  bpf_probe_read_kernel(extra, paths_size, paths), address, descriptors,
                  path_count);
        return;
    }

    uint64_t pointer = is_x86() ? X86_REGISTER(sp) : ARM64_REGISTER(sp), size = stack_size(pointer);
    EMIT_WITH(ids, RECORD_CALL_ENTRY, call, paths_size + sizeof(struct record_stack) + size,
              (bpf_probe_read_kernel(extra, paths_size, paths),
               copy_stack((void *)(extra + paths_size), registers, pointer, size)),
              address, descriptors, path_count);
}

IN_WATCHED_TYPED(call_exit, "sys_exit")
{
    const void *registers = ARGUMENT(const void *, 0);
    int32_t number = is_x86() ? (int32_t)X86_REGISTER(orig_ax) : (int32_t)ARM64_REGISTER(syscallno);

    EMIT_NUMBER(ids, RECORD_CALL_EXIT, number == -1 ? CALL_UNKNOWN : call_of(number),
                ARGUMENT(uint64_t, 1));
}
