/* usage: sigtrap ACTION...   Does each action in turn; "exec" starts it anew for the rest. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

enum {
    WORKERS = 3,
    WORKER_TICKS = 300,
};

static pthread_t workers[WORKERS];
static volatile int caught, started, must_stop;

static void tick(void)
{
    APP_TICK(0, 0);
}

static void count(int number, siginfo_t *cause, void *context)
{
    (void)context;
    caught += number == SIGTRAP && cause->si_pid == getpid();
    APP_HANDLER(caught);
}

static void show(void)
{
    struct sigaction action;
    sigset_t mask, pending;

    sigaction(SIGTRAP, NULL, &action);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigpending(&pending);
    printf("%s%s%s%s%s, caught %d\n",
           action.sa_handler == SIG_DFL   ? "default"
           : action.sa_handler == SIG_IGN ? "ignored"
           : action.sa_sigaction == count ? "handled"
                                          : "other",
           action.sa_flags & SA_SIGINFO ? " informed" : "",
           sigismember(&mask, SIGTRAP) ? " blocked" : "", sigismember(&mask, SIGINT) ? " all" : "",
           sigismember(&pending, SIGTRAP) ? " pending" : "", caught);
}

static void handle(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = count, .sa_flags = SA_SIGINFO}, NULL);
}

static void handle_once(void)
{
    sigaction(SIGTRAP,
              &(struct sigaction){.sa_sigaction = count, .sa_flags = SA_SIGINFO | SA_RESETHAND},
              NULL);
}

static void report_crash(int number)
{
    puts("crashed");
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_crash(void)
{
    signal(SIGTRAP, report_crash);
}

static void ignore(void)
{
    signal(SIGTRAP, SIG_IGN);
}

static void reset(void)
{
    signal(SIGTRAP, SIG_DFL);
}

/* Blocks all signals or none, and then does the opposite to one. */
static void set_mask(int is_full, int other)
{
    sigset_t mask;

    (is_full ? sigfillset : sigemptyset)(&mask);
    if (other)
        (is_full ? sigdelset : sigaddset)(&mask, other);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

static void block(void)
{
    set_mask(0, SIGTRAP);
}

static void block_all(void)
{
    set_mask(1, 0);
}

static void block_others(void)
{
    set_mask(1, SIGTRAP);
}

static void unblock(void)
{
    set_mask(0, 0);
}

static void raise_trap(void)
{
    raise(SIGTRAP);
}

static void raise_many(void)
{
    for (int i = 0; i < 50; i++)
        raise(SIGTRAP);
}

static void tick_and_show(int number)
{
    (void)number;
    tick();
    show();
}

static void masked_handler(void)
{
    struct sigaction action = {.sa_handler = tick_and_show};

    sigaddset(&action.sa_mask, SIGTRAP);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
}

/* More system calls than the recorder stops at. */
static void hurry(void)
{
    for (int i = 0; i < 2000; i++)
        getppid();
}

static void count_stops(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    printf("%ld\n", usage.ru_nvcsw);
}

/* A system call would clear SVE's predicates. */
static void keep_vectors(void)
{
#ifdef __aarch64__
    long lanes = 1;

    if (getauxval(AT_HWCAP) & HWCAP_SVE) {
        __asm__ volatile(".arch_extension sve; ptrue p1.b");
        APP_TICK(0, 0);
        __asm__ volatile("cntp %0, p1, p1.b" : "=r"(lanes));
    }
    printf("%ld\n", lanes);
#endif
}

static void *work(void *unused)
{
    block_all();
    __atomic_add_fetch(&started, 1, __ATOMIC_SEQ_CST);
    for (int i = 0; i < WORKER_TICKS; i++)
        APP_TEXT("counted");
    while (!must_stop)
        tick();

    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    if (!sigismember(&mask, SIGTRAP))
        puts("a worker has lost its mask");
    return unused;
}

static void start_workers(void)
{
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    while (started < WORKERS)
        usleep(1000);
}

static void join_workers(void)
{
    must_stop = 1;
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
}

/* The child goes on with the actions, and the parent after it. */
static void fork_and_wait(void)
{
    int status;

    if (fork() && wait(&status) > 0)
        printf("child %d\n", status & ~0x80);
}

static void load(void)
{
    if (!dlopen("libplugin.so", RTLD_NOW))
        puts(dlerror());
}

static void forbid_sigaction(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_rt_sigaction, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}))
        abort();
}

/* Says that it is ready, then ticks until there is a file named "stop". */
static void until_stopped(void)
{
    fclose(fopen("ready", "w"));
    while (access("stop", F_OK) != 0) {
        tick();
        if (usleep(2000) != 0)
            puts("woken");
    }
}

static void wait_in_vfork(void)
{
    if (!vfork()) {
        close(creat("ready", 0666));
        while (access("stop", F_OK) != 0)
            usleep(2000);
        APP_TICK(7, 7);
        _exit(0);
    }

    int status;
    if (wait(&status) < 0 || status)
        puts("a child has died");
}

/* As until_stopped(), but it and its forks raise SIGTRAP. */
static void churn(void)
{
    int status;

    fclose(fopen("ready", "w"));
    while (access("stop", F_OK) != 0) {
        raise(SIGTRAP);
        if (!fork())
            _exit(raise(SIGTRAP));
        if (wait(&status) < 0 || status)
            puts("a child has died");
    }
}

static void *vfork_until_stopped(void *unused)
{
    int status;

    fclose(fopen("ready", "w"));
    while (access("stop", F_OK) != 0) {
        if (!vfork()) {
            for (int i = 0; i < 20; i++) {
                APP_TICK(i, -i);
                usleep(100);
            }
            _exit(0);
        }
        if (wait(&status) < 0 || status)
            puts("a child has died");
    }
    return unused;
}

/* The main thread ends, and so has no memory to compare a child's with. */
static void leave_vforks(void)
{
    pthread_t thread;

    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, vfork_until_stopped, NULL);
    pthread_exit(NULL);
}

static const struct {
    const char *name;
    void (*run)(void);
} actions[] = {
    {"tick", tick},
    {"show", show},
    {"handle", handle},
    {"handle-once", handle_once},
    {"handle-crash", handle_crash},
    {"ignore", ignore},
    {"reset", reset},
    {"block", block},
    {"block-all", block_all},
    {"block-others", block_others},
    {"unblock", unblock},
    {"raise", raise_trap},
    {"raise-many", raise_many},
    {"masked-handler", masked_handler},
    {"hurry", hurry},
    {"stops", count_stops},
    {"vectors", keep_vectors},
    {"workers", start_workers},
    {"join", join_workers},
    {"fork", fork_and_wait},
    {"load", load},
    {"forbid", forbid_sigaction},
    {"wait", until_stopped},
    {"vfork", wait_in_vfork},
    {"churn", churn},
    {"vforks", leave_vforks},
};

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 1; i < argc; i++) {
        size_t a = 0;

        if (!strcmp(argv[i], "exec")) {
            argv[i] = *argv;
            execvp(*argv, argv + i);
        }
        while (strcmp(argv[i], actions[a].name) != 0)
            if (++a == sizeof actions / sizeof *actions)
                return 2;
        actions[a].run();
    }
    return 0;
}
