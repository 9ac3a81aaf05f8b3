/* What the agent needs from the processor. x86-64.S has the ways in. */
#pragma once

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

static inline uint64_t machine_counter(void)
{
    return __builtin_ia32_rdtsc();
}

/* Only where the control block says that it can be read. */
static inline uint64_t machine_thread_pointer(void)
{
    uint64_t pointer;

    __asm__ volatile("rdfsbase %0" : "=r"(pointer));
    return pointer;
}

/* Where glibc and musl keep a thread's id, from its thread pointer. */
#define MACHINE_TID_OFFSETS 0x2d0, 0x30
#define MACHINE_STACK_POINTER 4
