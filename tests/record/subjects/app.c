/* usage: app ACTION [NUMBER]...   Does each action in turn; "exec" takes the rest as a command. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"
#ifdef OWN_EXEC
#include "own-call.h"
#endif

static volatile int handled;
static sigjmp_buf escape;
static pthread_barrier_t barrier;

__attribute__((constructor)) static void constructor(void)
{
    APP_CONSTRUCTOR();
}

__attribute__((noinline)) static void ticks(int count)
{
    for (int i = 0; i < count; i++)
        APP_TICK(i, -i);
}

static void *tick_together(void *count)
{
    APP_HANDLER(0);
    pthread_barrier_wait(&barrier);
    ticks((int)(long)count);
    return NULL;
}

static void threads(int count, int each)
{
    pthread_t *ids = calloc(count, sizeof *ids);

    pthread_barrier_init(&barrier, NULL, count);
    for (int i = 0; i < count; i++)
        if (pthread_create(&ids[i], NULL, tick_together, (void *)(long)each))
            abort();
    for (int i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    free(ids);
}

static void two_threads(int each)
{
    threads(2, each);
}

static void crowd(int count)
{
    threads(count, 10);
}

static void one_by_one(int count)
{
    while (count--)
        threads(1, 3);
}

static void forks(int each)
{
    ticks(each);
    if (fork() == 0) {
        ticks(each);
        _exit(0);
    }
    ticks(each);
    wait(NULL);
}

__attribute__((noinline)) static void everything(int unused)
{
    (void)unused;
    ticks(1);
    if (APP_TEXT_ENABLED())
        APP_TEXT("guarded");
    APP_KINDS(-5, 65535, -(1LL << 40), (void *)0xabc0, 2.5);
    APP_HANDLER(7);
}

static void strings(int unused)
{
    size_t page = getpagesize();
    char *pages = mmap(NULL, 5 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *end = pages + 4 * page;
    const char *texts[] = {"plain", "", NULL, (char *)8, (char *)-1, end, end - 4, pages};

    (void)unused;
    memset(pages, 'x', 4 * page);
    mprotect(end, page, PROT_NONE);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        errno = EDOM;
        APP_TEXT(texts[i]);
        if (*(volatile int *)&errno != EDOM)
            abort();
    }
    end[-1] = '\0';
    APP_TEXT(end - 3);
}

/* A string across two pages of a file, the second of which is not yet mapped in. */
static void cold_string(int touched)
{
    size_t page = getpagesize();
    int file = memfd_create("cold", 0);

    if (pwrite(file, "cold", 5, page - 2) != 5)
        abort();

    char *pages = mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, file, 0);
    if (touched)
        (void)*(volatile char *)pages;
    madvise(pages + page, page, MADV_DONTNEED);
    APP_TEXT(pages + page - 2);
}

static void *flicker(void *page)
{
    while (!handled) {
        mprotect(page, 4096, PROT_NONE);
        mprotect(page, 4096, PROT_READ);
    }
    return NULL;
}

static void vanishing(int count)
{
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;

    memset(page, 'x', 100);
    pthread_create(&thread, NULL, flicker, page);
    while (count--)
        APP_TEXT(page);
    handled = 1;
    pthread_join(thread, NULL);
}

static void set_timer(void (*handler)(int), int microseconds)
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void count_signal(int number)
{
    (void)number;
    APP_HANDLER(handled);
    handled++;
}

/* Prints how many ticks and signals there were. */
static void signals(int count)
{
    long batches = 0;

    set_timer(count_signal, 200);
    for (; handled < count; batches++)
        ticks(100);
    set_timer(SIG_IGN, 0);
    printf("%ld %d\n", 100 * batches, handled);
}

static void jump_out(int number)
{
    count_signal(number);
    siglongjmp(escape, 1);
}

static void jumps(int count)
{
    if (!sigsetjmp(escape, 1))
        set_timer(jump_out, 300);
    while (handled < count)
        ticks(100);
    set_timer(SIG_IGN, 0);
    APP_TEXT("survived");
    printf("%d\n", handled);
}

static void own_trap(int unused)
{
    (void)unused;
    signal(SIGTRAP, SIG_DFL);
    ticks(1);
    raise(SIGTRAP);
}

static void plugins(int count)
{
    for (int i = 0; i < count; i++) {
        void *plugin = dlopen("libplugin.so", RTLD_NOW);

        if (!plugin) {
            puts(dlerror());
            exit(1);
        }
        ((void (*)(int))dlsym(plugin, "plugin_call"))(i);
        dlclose(plugin);
    }
}

static void *load_plugins(void *count)
{
    plugins(*(const int *)count);
    return NULL;
}

static void plugins_in_thread(int count)
{
    pthread_t thread;

    pthread_create(&thread, NULL, load_plugins, &count);
    pthread_join(thread, NULL);
}

/* Says that it is ready, then ticks until there is a file named "stop". */
static void until_stopped(int burst)
{
    struct epoll_event event;
    int poller = epoll_create1(0);

    fclose(fopen("ready", "w"));
    while (access("stop", F_OK) != 0) {
        ticks(burst);
        if (APP_TEXT_ENABLED())
            APP_TEXT("guarded");
        epoll_wait(poller, &event, 1, 2);
    }
    ticks(burst);
    everything(0);
    fclose(fopen("done", "w"));
}

static void *tick_until_stopped(void *unused)
{
    while (access("stop", F_OK) != 0)
        ticks(1000);
    return unused;
}

static void busy(int count)
{
    pthread_t ids[8];

    for (int i = 0; i < count; i++)
        pthread_create(&ids[i], NULL, tick_until_stopped, NULL);
    fclose(fopen("ready", "w"));
    for (int i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
}

static void show_enabled(int unused)
{
    (void)unused;
    printf("enabled %d%d\n", APP_TEXT_ENABLED() ? 1 : 0, APP_KINDS_ENABLED() ? 1 : 0);
}

static void vforks(int each)
{
    ticks(each);
    if (vfork() == 0) {
        ticks(2 * each);
        _exit(0);
    }
    wait(NULL);
    ticks(3 * each);
}

static void hide(int unused)
{
    (void)unused;
    prctl(PR_SET_DUMPABLE, 0);
}

static void become(int user)
{
    if (setuid(user))
        abort();
}

/* Makes process_vm_readv() fail, as some containers do. */
static void sandbox(int unused)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };

    (void)unused;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}))
        abort();
}

/* PR_SET_MDWE: no memory may be both writable and executable. */
static void strict(int unused)
{
    (void)unused;
    if (prctl(65, 1, 0, 0, 0))
        exit(1);
}

/* Prints how many times SIGUSR1 has come, until there is a file named "stop". */
static void count_user_signals(int first)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    fclose(fopen("ready", "w"));
    for (int count = first; access("stop", F_OK) != 0;)
        if (sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = 10000000}) > 0)
            dprintf(1, "%d\n", ++count);
}

static void die(int number)
{
    kill(getpid(), number);
}

static void leak(int size)
{
    static void *volatile pointer;

    for (int i = 0; i < 10; i++)
        pointer = malloc(size);
    pointer = NULL;
}

static const struct {
    const char *name;
    void (*run)(int);
} actions[] = {
    {"ticks", ticks},
    {"threads", two_threads},
    {"crowd", crowd},
    {"fork", forks},
    {"serial", one_by_one},
    {"everything", everything},
    {"strings", strings},
    {"cold", cold_string},
    {"vanishing", vanishing},
    {"signals", signals},
    {"jumps", jumps},
    {"trap", own_trap},
    {"plugins", plugins},
    {"die", die},
    {"wait", until_stopped},
    {"exit", exit},
    {"leak", leak},
    {"enabled", show_enabled},
    {"busy", busy},
    {"hide", hide},
    {"become", become},
    {"sandbox", sandbox},
    {"vfork", vforks},
    {"strict", strict},
    {"count", count_user_signals},
    {"thread-plugins", plugins_in_thread},
};

static void *exec_in_thread(void *command)
{
    execv(*(char **)command, command);
    abort();
}

static int start(const char *how, char **command)
{
    pthread_t thread;
    pid_t child;

    fflush(stdout);
    if (!strcmp(how, "exec"))
        execvp(*command, command);
    if (!strcmp(how, "exec-raw"))
        syscall(SYS_execve, *command, command, environ);
#ifdef OWN_EXEC
    if (!strcmp(how, "exec-inline"))
        OWN_CALL(SYS_execve, *command, command, environ);
#endif
    if (!strcmp(how, "exec-fd"))
        fexecve(fileno(fopen(*command, "r")), command, environ);
    if (!strcmp(how, "exec-thread") && !pthread_create(&thread, NULL, exec_in_thread, command))
        pause();
    if (!strcmp(how, "exec-spawn") && !posix_spawn(&child, *command, NULL, NULL, command, NULL))
        return wait(NULL) < 0;
    printf("%s\n", strerror(errno));
    ticks(1);
    return 0;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (!strncmp(argv[i], "exec", 4))
            return start(argv[i], argv + i + 1);
        for (size_t a = 0; a < sizeof actions / sizeof *actions; a++)
            if (!strcmp(argv[i], actions[a].name))
                actions[a].run(i + 1 < argc ? atoi(argv[i + 1]) : 0);
    }
    return 0;
}
