/*
 * usage: floor [stop] COUNT PROGRAM [ARGUMENT]...
 *
 * Runs the program COUNT times, and prints the median in microseconds. With "stop", a second
 * process does less than any tracer must to get code into each one: it is asked to attach, waits
 * for the exec, writes to one page of code, and detaches.
 */
#define _GNU_SOURCE
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void set(int *word, int value)
{
    __atomic_store_n(word, value, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, word, FUTEX_WAKE, 1);
}

static int wait_for_change(int *word, int value)
{
    while (__atomic_load_n(word, __ATOMIC_SEQ_CST) == value)
        syscall(SYS_futex, word, FUTEX_WAIT, value, NULL);
    return *word;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static double run(char **command, int *asking)
{
    double start = now();
    int status;
    pid_t child = vfork();

    if (!child) {
        if (asking) {
            set(asking, getpid());
            wait_for_change(asking, getpid());
        }
        execv(*command, command);
        _exit(127);
    }
    if (waitpid(child, &status, 0) != child || status)
        exit(1);
    return now() - start;
}

static void follow(int *asking)
{
    struct user_regs_struct registers;
    pid_t pid = wait_for_change(asking, 0);
    long failed = ptrace(PTRACE_SEIZE, pid, NULL, PTRACE_O_TRACEEXEC);

    set(asking, 0);
    if (failed || waitpid(pid, NULL, 0) != pid || ptrace(PTRACE_GETREGS, pid, NULL, &registers) ||
        ptrace(PTRACE_POKETEXT, pid, registers.rip, ptrace(PTRACE_PEEKTEXT, pid, registers.rip)) ||
        ptrace(PTRACE_DETACH, pid, NULL, NULL))
        exit(1);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    int stops = argc > 1 && !strcmp(argv[1], "stop"), status;
    int count = argc > 2 + stops ? atoi(argv[1 + stops]) : 0;
    int *asking = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    double *times = calloc(count, sizeof *times);

    if (count < 1)
        return 2;
    if (stops && fork()) {
        while (count--)
            follow(asking);
        return wait(&status) < 0 || status;
    }
    for (int i = 0; i < count; i++)
        times[i] = run(argv + 2 + stops, stops ? asking : NULL);
    qsort(times, count, sizeof *times, compare);
    printf("%.0f\n", times[count / 2]);
    return 0;
}
