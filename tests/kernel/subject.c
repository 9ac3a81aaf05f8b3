/* usage: subject [ACTION NUMBER]...   Each action gives kernel events whose number is known. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "subject.h"

#define AREA ((char *)0x50000000)
#define APART __attribute__((noipa))

enum {
    PAGE = 4096,
};

static void calls(int count)
{
    while (count--)
        getppid();
}

static void probes(int count)
{
    for (int i = 0; i < count; i++) {
        SUBJECT_BEFORE(i);
        getppid();
        SUBJECT_AFTER(i);
    }
}

static void only_probes(int count)
{
    while (count--)
        SUBJECT_BEFORE(count);
}

/* The additions keep these from being tail calls. */
APART static int inner(void)
{
    return getppid() + 1;
}

APART static int middle(int size)
{
    volatile char varying[size];

    varying[0] = 1;
    return inner() + varying[0];
}

APART static void outer(int size)
{
    printf("%d\n", middle(size) > 0);
    fflush(stdout);
    __asm__ volatile("");
}

static char *touch(int pages)
{
    char *memory = mmap(AREA, (size_t)pages * PAGE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

    madvise(memory, (size_t)pages * PAGE, MADV_NOHUGEPAGE);
    for (int i = 0; i < pages; i++)
        memory[(size_t)i * PAGE] = 1;
    return memory;
}

static void faults(int pages)
{
    munmap(touch(pages), (size_t)pages * PAGE);
}

static void page_out(int pages)
{
    madvise(touch(pages), (size_t)pages * PAGE, MADV_PAGEOUT);
}

static void page_in(int pages)
{
    for (int i = 0; i < pages; i++)
        AREA[(size_t)i * PAGE]++;
}

static void naps(int count)
{
    while (count--)
        usleep(20000);
}

static void spin(int milliseconds)
{
    while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
        for (volatile int i = 0; i < 100000; i++)
            ;
}

static void *worker(void *count)
{
    prctl(PR_SET_NAME, "worker");
    calls(*(int *)count);
    return NULL;
}

static void threads(int count)
{
    pthread_t thread;

    for (int i = 0; i < count; i++)
        if (pthread_create(&thread, NULL, worker, &(int){10}) || pthread_join(thread, NULL))
            abort();
}

static void forks(int count)
{
    while (count--) {
        pid_t child = fork();

        if (!child)
            _exit(inner() ? 7 : 0);
        waitpid(child, NULL, 0);
    }
}

static void *become_sleep(void *unused)
{
    execlp("sleep", "sleep", "0.1", NULL);
    return unused;
}

static void exec_in_thread(int unused)
{
    pthread_t thread;

    pthread_create(&thread, NULL, become_sleep, &unused);
    pthread_join(thread, NULL);
}

static void ignore(int number)
{
    (void)number;
}

static void alarms(int count)
{
    sigset_t alarm, none;

    sigemptyset(&none);
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarm, NULL);
    signal(SIGALRM, ignore);
    while (count--) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
        sigsuspend(&none);
    }
}

static void crash(int address)
{
    *(volatile int *)(long)address = 1;
}

/* To a socket of its own. The last waits time out, by the kernel's coarse timers. */
static void datagrams(int count)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    char bytes[100] = "";

    if (bind(fd, (void *)&address, sizeof address) ||
        getsockname(fd, (void *)&address, &(socklen_t){sizeof address}))
        abort();
    while (count--)
        if (sendto(fd, bytes, sizeof bytes, 0, (void *)&address, sizeof address) < 0 ||
            recv(fd, bytes, sizeof bytes, 0) < 0)
            abort();
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_usec = 20000},
               sizeof(struct timeval));
    for (int i = 0; i < 4; i++)
        recv(fd, bytes, sizeof bytes, 0);
}

static void signal_recorder(int number)
{
    kill(getppid(), number);
}

static void strange_call(int number)
{
    syscall(number);
}

/* 20 is getpid to 32-bit code, and writev to 64-bit code. */
static void narrow_call(int number)
{
#ifdef __x86_64__
    __asm__ volatile("int $0x80" : "+a"(number) : : "r8", "r9", "r10", "r11", "memory");
#endif
}

/* Each library is likely to be put where the one before it was. */
static void libraries(int count)
{
    for (int i = 0; i < count; i++) {
        void *library = dlopen(i % 2 ? "./odd.so" : "./even.so", RTLD_NOW);

        ((void (*)(void))dlsym(library, i % 2 ? "odd" : "even"))();
        dlclose(library);
    }
}

/* Creates the file ready-NUMBER, and waits for the file go-NUMBER. */
static void await(int number)
{
    char name[32];

    sprintf(name, "ready-%d", number);
    close(creat(name, 0666));
    sprintf(name, "go-%d", number);
    for (int i = 0; i < 6000 && access(name, F_OK) && access("stop", F_OK); i++)
        usleep(10000);
}

static const struct {
    const char *name;
    void (*run)(int number);
} actions[] = {
    {"alarms", alarms},       {"await", await},
    {"calls", calls},         {"crash", crash},
    {"datagrams", datagrams}, {"exec-in-thread", exec_in_thread},
    {"exit", exit},           {"faults", faults},
    {"forks", forks},         {"libraries", libraries},
    {"naps", naps},           {"narrow-call", narrow_call},
    {"nest", outer},          {"only-probes", only_probes},
    {"probes", probes},       {"signal-recorder", signal_recorder},
    {"spin", spin},           {"strange-call", strange_call},
    {"page-out", page_out},   {"page-in", page_in},
    {"threads", threads},
};

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        size_t action = 0;

        while (strcmp(actions[action].name, argv[i]) != 0)
            if (++action == sizeof actions / sizeof *actions)
                abort();
        actions[action].run(atoi(argv[i + 1]));
    }
    return 0;
}
