/*
 * Single-steps a child through hits, and at each instruction has it unwind its stack from a signal
 * handler. The sites are in a leaf function, whose return address is only in x30.
 */
#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"
#include "backtrace.h"
#include "own-call.h"

__attribute__((noipa)) static void fire(void)
{
    APP_TICK(1, 2);
    APP_KINDS(1, 2, 3, NULL, 4);
}

__attribute__((noipa)) static void finish(void)
{
}

/* It has a known value in a register that hits must give back. */
__attribute__((noipa)) static void step_through(pid_t self)
{
    register long mark __asm__("x19") = MARK;

    __asm__ volatile("" : "+r"(mark));
    OWN_CALL(SYS_kill, self, SIGSTOP, 0);
    fire();
    finish();
    __asm__ volatile("" : : "r"(mark));
}

static struct user_regs_struct resume(pid_t child, enum __ptrace_request how, long signal)
{
    struct user_regs_struct registers;

    if (ptrace(how, child, NULL, signal) || waitpid(child, NULL, 0) != child ||
        ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &(struct iovec){&registers, sizeof registers}))
        _exit(1);
    return registers;
}

static int step(pid_t child)
{
    int status;

    waitpid(child, NULL, 0);
    for (;;) {
        struct user_regs_struct here = resume(child, PTRACE_SINGLESTEP, 0);

        if (here.pc == (unsigned long)finish)
            break;

        /* The handler is over when its last system call has brought the child back here. */
        struct user_regs_struct now = resume(child, PTRACE_SYSCALL, SIGUSR1);
        while (now.pc != here.pc || now.sp != here.sp)
            now = resume(child, PTRACE_SYSCALL, 0);

        /* A step from a system call's end would stop again at once. */
        kill(child, SIGUSR2);
        resume(child, PTRACE_CONT, 0);
    }
    ptrace(PTRACE_DETACH, child, NULL, 0);
    return waitpid(child, &status, 0) != child || status;
}

int main(void)
{
    pid_t child = fork();

    if (child)
        return step(child);

    /* A thread's first hits use exclusive stores, which never succeed in single steps. */
    for (int i = 0; i < 3; i++)
        fire();
    _Unwind_Backtrace(visit, &(int){0});
    expected = step_through;
    signal(SIGUSR1, take_step);
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    step_through(getpid());
    printf("%d failed\n", steps > 200 ? failures : -1);
    return 0;
}
