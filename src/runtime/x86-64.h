/* What the agent needs from the processor. x86-64.S has the entry points. */
#pragma once

#include <linux/audit.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

/* Returns -errno on failure, and leaves the program's errno alone. */
static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* The two differ only on aarch64, where a system call clears vector registers. */
#define machine_bare_syscall machine_syscall

static inline uint64_t machine_counter(void)
{
    return __builtin_ia32_rdtsc();
}

/* Call this only if control.has_thread_pointer is set. */
static inline uint64_t machine_thread_pointer(void)
{
    uint64_t pointer;

    __asm__ volatile("rdfsbase %0" : "=r"(pointer));
    return pointer;
}

/* A plain read would take one page fault, and the write that follows it another. */
// NOLINTNEXTLINE(readability-non-const-parameter): the instruction writes
static inline uint8_t machine_read_for_writing(uint8_t *byte)
{
    __asm__ volatile("orb $0, %0" : "+m"(*byte) : : "cc");
    return *byte;
}

static inline bool machine_can_jump(const uint8_t *from, const uint8_t *to)
{
    intptr_t distance = (intptr_t)to - (intptr_t)from - 5;

    return distance == (int32_t)distance;
}

static inline void machine_put_jump(uint8_t *from, const uint8_t *to)
{
    int32_t distance = (int32_t)((intptr_t)to - (intptr_t)from - 5);

    from[0] = 0xe9;
    __builtin_memcpy(from + 1, &distance, sizeof distance);
}

/* Where glibc and musl keep a thread's id, from its thread pointer. */
#define MACHINE_TID_OFFSETS 0x2d0, 0x30
#define MACHINE_STACK_POINTER 4
#define MACHINE_AUDIT_ARCH AUDIT_ARCH_X86_64
#define MACHINE_CLOCK_SOURCE "tsc" /* the kernel's name for the counter */
#define MACHINE_SYSCALL_STACK 0
#define MACHINE_HAS_FAST_START
