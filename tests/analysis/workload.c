/*
 * usage: workload PHASE...
 *
 * Runs each phase as a span work:PHASE. For each it prints, as JSON, the kernel's own accounts of
 * the thread from just inside the span and from just outside it. The truth is between the two.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sdt.h>
#include <time.h>
#include <unistd.h>

enum {
    MILLISECOND = 1000000,
    PAGE_SIZE = 4096,
};

struct accounts {
    long long scheduled;
    long long cpu_wait;
    struct rusage usage;
};

static int schedstat;
static atomic_int is_over;
static int there[2], back[2];
static sigjmp_buf after_fault;
static char block[1 << 20] __attribute__((aligned(PAGE_SIZE)));

static long long cpu_time(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000LL * MILLISECOND + now.tv_nsec;
}

static void take(struct accounts *accounts)
{
    char text[100] = "";

    accounts->scheduled = cpu_time();
    getrusage(RUSAGE_THREAD, &accounts->usage);
    if (pread(schedstat, text, sizeof text - 1, 0) < 0 ||
        sscanf(text, "%*s %lld", &accounts->cpu_wait) != 1)
        accounts->cpu_wait = 0;
}

static void print(const char *key, const struct accounts *from, const struct accounts *to)
{
    const struct rusage *a = &from->usage, *b = &to->usage;

    printf(",\"%s\":{\"scheduled\":%lld,\"cpu_wait\":%lld,\"user\":%lld,\"faults\":%ld,"
           "\"waits\":%ld,\"preemptions\":%ld}",
           key, to->scheduled - from->scheduled, to->cpu_wait - from->cpu_wait,
           (b->ru_utime.tv_sec - a->ru_utime.tv_sec) * 1000LL * MILLISECOND +
               (b->ru_utime.tv_usec - a->ru_utime.tv_usec) * 1000LL,
           b->ru_minflt + b->ru_majflt - a->ru_minflt - a->ru_majflt, b->ru_nvcsw - a->ru_nvcsw,
           b->ru_nivcsw - a->ru_nivcsw);
}

static void do_spin(void)
{
    for (long long end = cpu_time() + 200LL * MILLISECOND; cpu_time() < end;)
        for (volatile int i = 0; i < 500000; i++)
            ;
}

static void do_nap(void)
{
    for (int i = 0; i < 5; i++)
        nanosleep(&(struct timespec){.tv_nsec = 20 * MILLISECOND}, NULL);
}

static void do_copy(void)
{
    int zero = open("/dev/zero", O_RDONLY);

    for (long long end = cpu_time() + 200LL * MILLISECOND; cpu_time() < end;)
        if (read(zero, block, sizeof block) < 0)
            err(1, "read");
    close(zero);
}

static void do_touch(void)
{
    char *pages =
        mmap(NULL, 5000 * PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(pages, 5000 * PAGE_SIZE, MADV_NOHUGEPAGE);
    for (int i = 0; i < 5000; i++)
        pages[i * PAGE_SIZE] = 1;
}

static void leave_fault(int number)
{
    siglongjmp(after_fault, number);
}

/* No system call tells that the thread is back in its own code. */
static void do_recover(void)
{
    volatile char *page = mmap(NULL, PAGE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    signal(SIGSEGV, leave_fault);
    if (!sigsetjmp(after_fault, 0))
        *page = 1;
    for (volatile int i = 0; i < 30000000; i++)
        ;
}

static void *compete(void *unused)
{
    while (!is_over)
        ;
    return unused;
}

static void do_contend(void)
{
    pthread_t rival;
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_create(&rival, NULL, compete, NULL);
    do_spin();
    is_over = 1;
    pthread_join(rival, NULL);
}

static void *echo(void *unused)
{
    for (char ball; read(there[0], &ball, 1) == 1 && write(back[1], &ball, 1) == 1;)
        ;
    return unused;
}

static void do_rally(void)
{
    pthread_t partner;
    char ball = 0;

    if (pipe(there) || pipe(back) || pthread_create(&partner, NULL, echo, NULL))
        errx(1, "cannot start the partner");
    for (int i = 0; i < 500; i++)
        if (write(there[1], &ball, 1) != 1 || read(back[0], &ball, 1) != 1)
            err(1, "pipe");
    close(there[1]);
    pthread_join(partner, NULL);
}

static void do_direct(void)
{
    int file = open("data", O_RDONLY | O_DIRECT);

    for (int i = 0; i < 200; i++)
        if (pread(file, block, 16 * PAGE_SIZE, i * 16 * PAGE_SIZE) < 0)
            err(1, "data");
    close(file);
}

static void *run_true(void *unused)
{
    execlp("true", "true", NULL);
    return unused;
}

static void do_replace(void)
{
    pthread_t caller;

    pthread_create(&caller, NULL, run_true, NULL);
    pthread_join(caller, NULL);
}

#define PHASE(name)                                                                                \
    if (!strcmp(*argv, #name)) {                                                                   \
        take(&accounts[0]);                                                                        \
        STAP_PROBE(work, name##_start);                                                            \
        take(&accounts[1]);                                                                        \
        do_##name();                                                                               \
        take(&accounts[2]);                                                                        \
        STAP_PROBE(work, name##_done);                                                             \
        take(&accounts[3]);                                                                        \
    }

int main(int argc, char **argv)
{
    struct accounts accounts[4] = {0};

    /* getrusage also counts the pages that a direct read brings in without any trap. */
    memset(block, 1, sizeof block);
    schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
    STAP_PROBE1(work, ready, argc);
    while (*++argv) {
        PHASE(spin)
        PHASE(nap)
        PHASE(copy)
        PHASE(touch)
        PHASE(recover)
        PHASE(contend)
        PHASE(rally)
        PHASE(direct)
        PHASE(replace)
        printf("{\"tid\":%d", getpid());
        print("inside", &accounts[1], &accounts[2]);
        print("outside", &accounts[0], &accounts[3]);
        puts("}");
    }
    return 0;
}
