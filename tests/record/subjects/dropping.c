/*
 * usage: dropping STEP...
 * Gives up root in various ways, and ticks before each step and at the end. Its last line says how
 * many ticks all its threads and children made. A number sets the user of the later steps.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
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

enum {
    THREADS = 3,
};

static uid_t user = 65534;
static atomic_long *total;
static atomic_int started, must_stop;
static pthread_t threads[THREADS];
static _Thread_local int next_tick;

static void tick(void)
{
    APP_TICK(next_tick, -next_tick);
    APP_TEXT("a string takes another path");
    next_tick++;
    ++*total;
}

static void *keep_ticking(void *unused)
{
    tick();
    started++;
    while (!must_stop)
        tick();
    tick();
    return unused;
}

static void start_threads(void)
{
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, keep_ticking, NULL);
    while (started < THREADS)
        sched_yield();
}

/* Prints the id of each System V segment that it can write to. */
static void print_segments(const char *label)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    long id;

    while (fgets(line, sizeof line, maps))
        if (strstr(line, "/SYSV") && sscanf(line, "%*s rw-s %*s %*s %ld", &id) == 1)
            printf("%s %ld\n", label, id);
    fclose(maps);
}

/* The child takes the steps up to "exit", and then the parent takes the rest. */
static char **run_child(char **step)
{
    int status;

    if (fork() == 0) {
        next_tick = 0;
        return step;
    }
    if (wait(&status) < 0 || status)
        abort();
    for (int depth = 1; depth; depth += !strcmp(*step, "fork") - !strcmp(*step, "exit"))
        step++;
    return step;
}

static void drop_in_vfork_child(void)
{
    if (vfork() == 0)
        _exit(syscall(SYS_setuid, user) != 0);
    wait(NULL);
}

static long unhooked_setuid(void)
{
#ifdef __x86_64__
    static volatile long number = SYS_setuid;
    long result = number;

    __asm__ volatile("syscall" : "+a"(result) : "D"(user) : "rcx", "r11", "memory");
    return result;
#else
    abort();
#endif
}

static long refuse_getresuid(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getresuid, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };

    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter});
}

static long peak_megabytes(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

static long is_new_page_filled(void)
{
    unsigned char state = 0;

    mincore(mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, &state);
    return state & 1;
}

static long call(const char *name)
{
    if (!strcmp(name, "setuid"))
        return setuid(user);
    if (!strcmp(name, "setreuid"))
        return setreuid(user, user);
    if (!strcmp(name, "setresuid"))
        return setresuid(user, user, user);
    if (!strcmp(name, "syscall"))
        return syscall(SYS_setresuid, user, user, user);
    if (!strcmp(name, "seteuid"))
        return seteuid(user);
    if (!strcmp(name, "keep-saved"))
        return setresuid(user, user, -1);
    if (!strcmp(name, "unhooked"))
        return unhooked_setuid();
    if (!strcmp(name, "unshare"))
        return unshare(CLONE_NEWIPC);
    if (!strcmp(name, "filter"))
        return refuse_getresuid();
    if (!strcmp(name, "lock"))
        return mlockall(MCL_FUTURE);
    if (!strcmp(name, "peak"))
        return peak_megabytes();
    if (!strcmp(name, "filled"))
        return is_new_page_filled();
    if (!strcmp(name, "dlopen"))
        return !dlopen("plugins/libplugin.so", RTLD_NOW);
    abort();
}

int main(int argc, char **argv)
{
    total = mmap(NULL, sizeof *total, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (char **step = argv + 1; tick(), step < argv + argc; step++) {
        if (**step >= '0' && **step <= '9') {
            user = atoi(*step);
        } else if (**step == '@') {
            print_segments(*step);
        } else if (!strcmp(*step, "threads")) {
            start_threads();
        } else if (!strcmp(*step, "fork")) {
            step = run_child(step);
        } else if (!strcmp(*step, "exit")) {
            return 0;
        } else if (!strcmp(*step, "vfork")) {
            drop_in_vfork_child();
        } else if (!strcmp(*step, "flood")) {
            for (int i = 0; i < 300000; i++)
                tick();
        } else if (!strcmp(*step, "wait")) {
            while (access("stop", F_OK) != 0)
                usleep(10000);
        } else if (!strcmp(*step, "exec")) {
            return execv(step[1], step + 1);
        } else {
            errno = EDOM;

            long result = call(*step);
            printf("%s: %ld, errno %d\n", *step, result, errno);
        }
    }
    must_stop = 1;
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", (long)*total);
    return 0;
}
