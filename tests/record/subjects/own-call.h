/* A system call by the program's own instruction, which no hook on the C library sees. */
#pragma once

#if defined __x86_64__
#define OWN_CALL(number, a, b, c)                                                                  \
    ({                                                                                             \
        long result_ = (number);                                                                   \
        __asm__ volatile("syscall"                                                                 \
                         : "+a"(result_)                                                           \
                         : "D"(a), "S"(b), "d"(c)                                                  \
                         : "rcx", "r11", "memory");                                                \
        result_;                                                                                   \
    })
#elif defined __aarch64__
#define OWN_CALL(number, a, b, c)                                                                  \
    ({                                                                                             \
        long a_ = (long)(a), b_ = (long)(b), c_ = (long)(c);                                       \
        register long x0 __asm__("x0") = a_, x1 __asm__("x1") = b_, x2 __asm__("x2") = c_;         \
        register long x8 __asm__("x8") = (number);                                                 \
        __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");               \
        x0;                                                                                        \
    })
#endif
