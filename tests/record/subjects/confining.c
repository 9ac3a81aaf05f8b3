/*
 * usage: confining strict|counter|each|other|all
 *
 * Confines a thread in a program that is already firing probes. Fails if that changes anything.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "app.h"

/* Both of these make reading the processor's counter fatal. */
static void lose_counter(int option, long value)
{
    for (int i = 0; i < 6; i++) {
        if (i == 3 && prctl(option, value, 0, 0, 0))
            exit(2);
        APP_TICK(i, -i);
    }
    syscall(SYS_exit, 0);
}

static void forbid_with(unsigned flags, unsigned number)
{
    struct sock_filter steps[300] = {
        [0 ... 296] = BPF_STMT(BPF_LD | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {300, steps};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        (flags ? syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter)
               : prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)))
        exit(2);
}

/* For this thread alone. */
static void forbid(unsigned number)
{
    forbid_with(0, number);
}

static void *forbid_and_fire(void *number)
{
    forbid(*(unsigned *)number);
    APP_TEXT(strdup("on the heap"));
    return NULL;
}

/* The last filter differs from the others in one step. */
static void confine_each(void)
{
    for (int i = 1; i <= 200; i++) {
        unsigned number = i < 200 ? SYS_mount : SYS_process_vm_readv;
        pthread_t thread;

        pthread_create(&thread, NULL, forbid_and_fire, &number);
        pthread_join(thread, NULL);
    }
}

static _Atomic int is_over;

static void *fire_until_over(void *text)
{
    sigset_t mask;

    while (!is_over)
        APP_TEXT(text);
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    if (sigismember(&mask, SIGTERM))
        exit(1);
    return NULL;
}

static void confine_while_firing(char *text, unsigned flags, unsigned number)
{
    pthread_t threads[16];

    for (int i = 0; i < 16; i++)
        pthread_create(&threads[i], NULL, fire_until_over, text);
    usleep(10000);
    forbid_with(flags, number);
    is_over = 1;
    for (int i = 0; i < 16; i++)
        pthread_join(threads[i], NULL);
}

/* A hit with a bad string is a request, during which signals are blocked. */
static void confine_other(void)
{
    confine_while_firing((char *)8192, 0, SYS_rt_sigprocmask);
}

/* The earlier filters make it take long for the agent to decide on a call. */
static void confine_all(void)
{
    for (unsigned unused = 1000; unused < 1020; unused++)
        forbid(unused);
    confine_while_firing(strdup("on the heap"), SECCOMP_FILTER_FLAG_TSYNC, SYS_process_vm_readv);
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "strict"))
        lose_counter(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
    else if (argc == 2 && !strcmp(argv[1], "counter"))
        lose_counter(PR_SET_TSC, PR_TSC_SIGSEGV);
    else if (argc == 2 && !strcmp(argv[1], "each"))
        confine_each();
    else if (argc == 2 && !strcmp(argv[1], "other"))
        confine_other();
    else if (argc == 2 && !strcmp(argv[1], "all"))
        confine_all();
    else
        return 2;
    return 0;
}
