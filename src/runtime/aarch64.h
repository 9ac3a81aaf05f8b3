/* What the agent needs from the processor. aarch64.S has the entry points. */
#pragma once

#include <linux/audit.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

/*
 * Returns -errno on failure, and leaves the program's errno alone. The kernel clears SVE's
 * registers, so the agent uses this only where the program is about to make a system call itself.
 */
static inline long machine_bare_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    register long x8 __asm__("x8") = number;

    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                     : "memory");
    return x0;
}

#if __STDC_HOSTED__
#define machine_syscall machine_bare_syscall
#else
/* A site is no function call, so the agent's has to keep the scalable vectors too. */
long machine_syscall(long number, long a, long b, long c, long d, long e, long f);
#endif

static inline uint64_t machine_counter(void)
{
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline uint64_t machine_thread_pointer(void)
{
    uint64_t pointer;

    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
    return pointer;
}

/* Where musl keeps a thread's id, from its thread pointer. glibc's place depends on its version. */
#define MACHINE_TID_OFFSETS (-0xa8)
#define MACHINE_STACK_POINTER 31
#define MACHINE_AUDIT_ARCH AUDIT_ARCH_AARCH64
#define MACHINE_CLOCK_SOURCE "arch_sys_counter"
/* The stack that machine_syscall() takes, with vectors of 512 bits. */
#define MACHINE_SYSCALL_STACK (16 + 35 * 64)
