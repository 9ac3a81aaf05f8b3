/* Single-steps through hits, and at each instruction unwinds the stack from a signal handler. */
#include <signal.h>
#include <stdio.h>
#include <sys/sdt.h>

#include "app.h"
#include "backtrace.h"

/* The first site's jump can land where it likes. The others' would land in this very code. */
// clang-format off
void sites(void);
__asm__(".text\n"
        "sites: .cfi_startproc\n"
        STAP_PROBE_ASM(stepped, borrowed, ) "cld; cld; cld; rex.R cld\n"
        STAP_PROBE_ASM(stepped, pushed, ) ".byte 0x68; .long 0; .cfi_adjust_cfa_offset 8\n"
        STAP_PROBE_ASM(stepped, called, ) "call 1f\n"
        "pop %rax; .cfi_adjust_cfa_offset -8\n"
        "1: ret\n"
        ".cfi_endproc");
// clang-format on

__attribute__((noinline)) static void fire(void)
{
    APP_TICK(1, 2);
    APP_TEXT("literal");
    sites();
    __asm__ volatile("");
}

/* It has a known value in a register that hits must give back. */
void step_through(void (*function)(void));
__asm__(".text\n"
        "step_through: .cfi_startproc\n"
        "push %rbx; .cfi_adjust_cfa_offset 8\n"
        "mov $0x5eed, %ebx\n"
        "pushf; orw $0x100, (%rsp); popf\n"
        "call *%rdi\n"
        "pushf; andw $~0x100, (%rsp); popf\n"
        "pop %rbx; ret\n"
        ".cfi_endproc");

int main(void)
{
    /* A thread's first hit blocks signals, which single steps would not survive. */
    fire();
    expected = step_through;
    signal(SIGTRAP, take_step);
    step_through(fire);
    printf("%d failed\n", steps > 200 ? failures : -1);
    return 0;
}
