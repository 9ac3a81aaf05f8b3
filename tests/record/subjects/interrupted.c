/* usage: interrupted overflow|first-overflow|jump|fork|raw-fork. Handlers interrupt its hits. */
#define _GNU_SOURCE
#include <alloca.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"
#include "own-call.h"

enum {
    STACK_SIZE = 128 * 1024, /* the least that aarch64 allows */
    OVERFLOWS = 100,
    FORKS = 40,
};

static sigjmp_buf escape;
static volatile int handled, is_child, uses_raw_call;

static void jump_out(int number)
{
    handled++;
    siglongjmp(escape, number);
}

static void set_timer(void (*handler)(int), int microseconds)
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void catch_overflow(void)
{
    static char other_stack[STACK_SIZE];

    sigaltstack(&(stack_t){other_stack, 0, sizeof other_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = jump_out, .sa_flags = SA_ONSTACK}, NULL);
}

static void run_on_small_stack(void *(*function)(void *), long argument)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_create(&thread, &attributes, function, (void *)argument);
    pthread_join(thread, NULL);
}

__attribute__((noinline)) static void fire_below(size_t depth, const char *text)
{
    char *gap = alloca(depth + 1);

    __asm__ volatile("" : : "r"(gap) : "memory");
    if (text)
        APP_TEXT(text);
    else
        APP_TICK(0, 0);
}

static void *overflow(void *unused)
{
    char *text = strdup("on the heap");

    catch_overflow();
    while (handled < OVERFLOWS) {
        if (!sigsetjmp(escape, 1))
            for (size_t depth = STACK_SIZE - 32 * 1024 + 16 * handled;;
                 depth += 16 + 16 * (handled % 40))
                fire_below(depth, text);
        APP_HANDLER(handled);
    }
    return unused;
}

static void *fire_with_room(void *room)
{
    pthread_attr_t attributes;
    size_t size;
    void *end;

    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &end, &size);
    catch_overflow();
    if (!sigsetjmp(escape, 1)) {
        fire_below((char *)&end - (char *)end - (long)room, "literal");
        handled++;
    }
    return NULL;
}

/* Any system call but write and exit_group ends the program, or the recorder names it. */
static void forbid_system_calls(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_write, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_exit_group, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_futex, 1, 0), /* to wake the recorder */
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof steps / sizeof *steps, steps};

    /* Not through the C library, or the agent would know of it. */
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (OWN_CALL(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) != 0)
        abort();
}

static void jump(void)
{
    if (!sigsetjmp(escape, 1))
        set_timer(jump_out, 200);
    while (handled < 200)
        fire_below(4096 + 512 * (handled % 20), NULL);
    set_timer(SIG_IGN, 0);
    APP_KINDS(0, 0, 0, NULL, 0);
    forbid_system_calls();
    for (int i = 0; i < 1000; i++)
        APP_KINDS(0, 0, i, NULL, 0);
    _exit(write(1, "no system call\n", 15) < 0);
}

/* The child returns to the hit only when the parent has gone far beyond it. */
static long raw_fork(void)
{
#ifdef SYS_fork
    return syscall(SYS_fork);
#else
    return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
#endif
}

static void fork_and_return(int number)
{
    if (handled == FORKS)
        return;
    handled++;
    if ((uses_raw_call ? raw_fork() : fork()) == 0) {
        is_child = 1;
        APP_HANDLER(number);
        usleep(2000);
    }
}

static void forks(void)
{
    int ticks = 0;

    APP_TICK(ticks, -ticks);
    signal(SIGALRM, fork_and_return);
    for (ticks = 1; handled < FORKS;) {
        int before = handled;

        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, NULL);
        for (int after = 0; after<100; after += handled> before) {
            APP_TICK(ticks, -ticks);
            ticks++;
            if (is_child)
                _exit(0);
        }
        if (is_child)
            _exit(0);
    }
    for (int status; wait(&status) > 0;)
        if (status != 0)
            abort();
    printf("%d %d\n", getpid(), ticks);
}

int main(int argc, char **argv)
{
    const char *action = argc > 1 ? argv[1] : "";

    uses_raw_call = !strcmp(action, "raw-fork");
    if (!strcmp(action, "jump"))
        jump();
    if (strstr(action, "fork"))
        forks();
    if (!strcmp(action, "overflow"))
        run_on_small_stack(overflow, 0);
    for (long i = 0; i < OVERFLOWS && !strcmp(action, "first-overflow"); i++)
        run_on_small_stack(fire_with_room, 24 * i);
    if (strstr(action, "overflow"))
        printf("survived %d\n", handled);
    return 0;
}
