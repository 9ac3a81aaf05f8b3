/* usage: memory clone|limit|lock|confine|user|discard|raw-discard. It manages its own memory. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

extern char __executable_start[];

__attribute__((noinline)) static int ticks(void *count)
{
    for (int i = 0; i < (long)count; i++)
        APP_TICK(i, -i);
    return 0;
}

static void share(void)
{
    static char stack[64 * 1024];

    ticks((void *)1);
    clone(ticks, stack + sizeof stack, CLONE_VM | SIGCHLD, (void *)20000);
    ticks((void *)20000);
    wait(NULL);
}

static void limit(void)
{
    ticks((void *)100);
    setrlimit(RLIMIT_AS, &(struct rlimit){32 << 20, 32 << 20});
    puts(malloc(24 << 20) ? "allocated" : "no memory");
}

static void lock(void)
{
    ticks((void *)100);
    puts(mlockall(MCL_CURRENT | MCL_FUTURE) == 0 ? "locked" : strerror(errno));
}

static void forbid_mremap(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mremap, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}))
        abort();
}

static long discard(void *start, size_t size, int is_raw)
{
    return is_raw ? syscall(SYS_madvise, start, size, MADV_DONTNEED)
                  : madvise(start, size, MADV_DONTNEED);
}

/* The range has a changed page of constants too, which must go back to what the file has. */
static void discard_code(int is_raw)
{
    static const char constant[] = "original";
    long size = getpagesize();
    char *page = (char *)((long)constant & -size);

    ticks((void *)100);
    mprotect(page, size, PROT_READ | PROT_WRITE);
    *(volatile char *)constant = 'X';

    long whole = discard(__executable_start, page + size - __executable_start, is_raw);
    long unaligned = discard(__executable_start + 1, 1 << 16, is_raw);
    printf("%ld %c %ld %s\n", whole, *(const volatile char *)constant, unaligned, strerror(errno));
}

int main(int argc, char **argv)
{
    const char *action = argc > 1 ? argv[1] : "";

    if (!strcmp(action, "clone"))
        return share(), 0;
    if (!strcmp(action, "limit"))
        limit();
    if (!strcmp(action, "lock"))
        lock();
    if (!strcmp(action, "confine"))
        forbid_mremap();
    if (!strcmp(action, "user") && setuid(65534) != 0)
        abort();
    if (strstr(action, "discard"))
        discard_code(!strcmp(action, "raw-discard"));
    return ticks((void *)100);
}
