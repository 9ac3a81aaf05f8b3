/*
 * usage: confined prctl|seccomp|strict lenient|harsh idle|fire|exec|load
 *
 * Installs a seccomp filter that kills for any system call but those listed, and then acts.
 */
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "app.h"

#define ALLOW(name)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##name, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)

static int confine(const char *how, int is_harsh)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, is_harsh ? SYS_gettid : -1, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        ALLOW(gettid),
        ALLOW(getpid),
        ALLOW(futex),
        ALLOW(rt_sigprocmask),
        ALLOW(clock_gettime),
        ALLOW(write),
        ALLOW(exit),
        ALLOW(execve),
        /* For the dynamic loader. */
        ALLOW(openat),
        ALLOW(read),
        ALLOW(newfstatat),
        ALLOW(fstat),
        ALLOW(mmap),
        ALLOW(mprotect),
        ALLOW(munmap),
        ALLOW(close),
        ALLOW(brk),
        ALLOW(getrandom),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog program = {sizeof steps / sizeof *steps, steps};

    /* libseccomp makes these two calls, to see them fail. */
    if (!syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) ||
        !syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        return -1;
    if (!strcmp(how, "seccomp"))
        return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program);
    if (!strcmp(how, "strict"))
        return prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0);
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char **argv)
{
    const char *text = strdup("on the heap");

    if (argc != 4 || confine(argv[1], !strcmp(argv[2], "harsh")) != 0)
        return 2;
    if (!strcmp(argv[3], "fire")) {
        APP_TEXT(text);
        APP_TEXT((const char *)8192);
    }
    /* Each failure makes sdtkit stop the thread, which is then waiting for it. */
    for (int i = 0; i < 200 && !strcmp(argv[3], "exec"); i++)
        execl("/", "/", NULL);
    if (!strcmp(argv[3], "load") && !dlopen(getenv("PLUGIN"), RTLD_NOW))
        abort();
    syscall(SYS_exit, write(1, "done\n", 5) != 5);
}
