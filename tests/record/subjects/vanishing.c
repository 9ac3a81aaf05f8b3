/*
 * usage: vanishing ways|edges|race|step|early [blind]
 * It gives probes pointers to memory that they have read before, and that then goes away.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#ifdef __x86_64__
#include <asm/prctl.h>
#endif

#define SDTKIT_USE_SYS_SDT_H /* whose operands may be in memory */
#include "vanishing.h"

#define PAGE ((size_t)getpagesize())
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    WRITABLE = PROT_READ | PROT_WRITE,
    ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS,
    GUARD_INSTALL = 102, /* Linux 6.13 */
    LACKING = 77,
};

struct __attribute__((packed)) numbers {
    long big;
    int middle;
    short small;
    unsigned char tiny;
};

__attribute__((noinline)) static void fire_text(const char *text)
{
    VANISHING_TEXT(text);
}

/* The probe's operands are addresses, and the program itself reads nothing. */
__attribute__((noipa)) static void fire_numbers(const struct numbers *numbers)
{
    VANISHING_NUMBERS(numbers->big, numbers->middle, numbers->small, numbers->tiny);
}

/* A system call that no hook sees, since the code does not show its number. */
static long raw(long number, long a, long b, long c, long d, long e)
{
    static volatile long hidden;

    hidden = number;
    number = hidden;
#ifdef __x86_64__
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = 0;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e,
                     x5 __asm__("x5") = 0;

    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
#endif
}

static void refuse(int number, unsigned action, int is_seen)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 1),
        BPF_STMT(BPF_RET, action),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT(steps), steps};

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (is_seen ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)
                : raw(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, (long)&filter, 0, 0))
        abort();
}

/* From now on, only what is read without a system call can be read at all. */
static void blind(void)
{
    refuse(SYS_process_vm_readv, SECCOMP_RET_ERRNO | EFAULT, 0);
}

static void need(int has_it)
{
    if (!has_it)
        _exit(LACKING);
}

static int file, is_blind;
static void *library, *block;

static char *private_page(void)
{
    return mmap(NULL, PAGE, WRITABLE, ANONYMOUS, -1, 0);
}

static char *shared_page(void)
{
    return mmap(NULL, PAGE, WRITABLE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static char *middle_of_many(void)
{
    char *start = mmap(NULL, 8L << 30, PROT_NONE, ANONYMOUS | MAP_NORESERVE, -1, 0);

    need(start != MAP_FAILED);
    mprotect(start + (5L << 30), PAGE, WRITABLE);
    return start + (5L << 30);
}

static char *moved_page(void)
{
    return mremap(private_page(), PAGE, 64 << 20, MREMAP_MAYMOVE);
}

static char *file_page(void)
{
    file = memfd_create("page", 0);
    if (ftruncate(file, PAGE) != 0)
        abort();
    return mmap(NULL, PAGE, WRITABLE, MAP_SHARED, file, 0);
}

static char *fixed_file_page(const char *name)
{
    file = open(name, O_RDWR | O_CREAT, 0600);
    if (ftruncate(file, PAGE) != 0)
        abort();
    return mmap(private_page(), PAGE, WRITABLE, MAP_PRIVATE | MAP_FIXED, file, 0);
}

static char *java_archive(void)
{
    return fixed_file_page("classes.jsa");
}

static char *other_archive(void)
{
    return fixed_file_page("classes.tar");
}

static char *moved_file_page(void)
{
    return mremap(file_page(), PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, private_page());
}

static char *raw_page(void)
{
    munmap(private_page(), PAGE);
    return (char *)raw(SYS_mmap, 0, PAGE, WRITABLE, ANONYMOUS, -1);
}

static char *large_block(void)
{
    return block = malloc(1 << 20);
}

static char *top_of_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    block = malloc(4 << 20);
    return (char *)block + (3 << 20);
}

static char *variable(void)
{
    static _Alignas(65536) char pages[65536];

    return pages;
}

static char *first_stack(void)
{
    return (char *)((uintptr_t)__builtin_frame_address(0) & -PAGE) - 16 * PAGE;
}

static char *plugin_variable(void)
{
    need((library = dlopen("./libvariable.so", RTLD_NOW)) != NULL);
    return dlsym(library, "variable");
}

static char *keyed_page(void)
{
    char *page = private_page();

    need((file = pkey_alloc(0, 0)) > 0);
    pkey_mprotect(page, PAGE, WRITABLE, file);
    return page;
}

static void unmap(char *page)
{
    munmap(page, 1);
}

static void unmap_by_number(char *page)
{
    syscall(SYS_munmap, page, PAGE);
}

static void unmap_raw(char *page)
{
    raw(SYS_munmap, (long)page, PAGE, 0, 0, 0);
}

static void protect(char *page)
{
    mprotect(page, PAGE, PROT_NONE);
}

static void cover(char *page)
{
    mmap(page, PAGE, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0);
}

static void cover_by_number(char *page)
{
    syscall(SYS_mmap, page, PAGE, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0);
}

static void cover_with_empty_file(char *page)
{
    mmap(page, PAGE, PROT_READ, MAP_SHARED | MAP_FIXED, memfd_create("empty", 0), 0);
}

static void cover_with_segment(char *page)
{
    int id = shmget(IPC_PRIVATE, PAGE, 0600);

    shmdt(shmat(id, page, SHM_REMAP));
    shmctl(id, IPC_RMID, NULL);
}

static void move_away(char *page)
{
    mremap(page, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, private_page());
}

static void move_onto(char *page)
{
    mremap(mmap(NULL, PAGE, PROT_NONE, ANONYMOUS, -1, 0), PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
           page);
}

static void guard(char *page)
{
    need(madvise(page, PAGE, GUARD_INSTALL) == 0);
}

static void guard_by_pidfd(char *page)
{
    need(syscall(SYS_process_madvise, syscall(SYS_pidfd_open, getpid(), 0),
                 &(struct iovec){page, PAGE}, 1, GUARD_INSTALL, 0) > 0);
}

static void add_key(char *page)
{
    need((file = pkey_alloc(0, PKEY_DISABLE_ACCESS)) > 0);
    pkey_mprotect(page, PAGE, WRITABLE, file);
}

static void turn_key(char *page)
{
    pkey_set(file, PKEY_DISABLE_ACCESS);
}

static void truncate_file(char *page)
{
    if (ftruncate(file, 0) != 0)
        abort();
}

static void free_block(char *page)
{
    free(block);
}

static void close_plugin(char *page)
{
    dlclose(library);
}

/* The child goes on. Its first hit maps a buffer, which is too large to land on the page. */
static void leave_to_parent(char *page)
{
    int status;

    madvise(page, PAGE, MADV_DONTFORK);
    fire_numbers((void *)page);
    if (fork() == 0) {
        fire_numbers((void *)variable());
        return;
    }
    wait(&status);
    _exit(status != 0);
}

static void confine_and_unmap(char *page)
{
    need(!is_blind); /* the agent has to read the filter */
    refuse(SYS_membarrier, SECCOMP_RET_KILL_PROCESS, 1);
    fire_numbers((void *)page);
    unmap(page);
}

static const struct way {
    const char *name;
    char *(*make)(void);
    void (*remove)(char *page);
} ways[] = {
    {"munmap", private_page, unmap},
    {"syscall-munmap", private_page, unmap_by_number},
    {"shared", shared_page, unmap},
    {"reserved", middle_of_many, unmap},
    {"grown", moved_page, unmap},
    {"mprotect", private_page, protect},
    {"mmap", private_page, cover},
    {"syscall-mmap", private_page, cover_by_number},
    {"mmap-file", private_page, cover_with_empty_file},
    {"shmat", private_page, cover_with_segment},
    {"mremap-from", private_page, move_away},
    {"mremap-to", private_page, move_onto},
    {"guard", private_page, guard},
    {"process-madvise", private_page, guard_by_pidfd},
    {"new-key", private_page, add_key},
    {"dontfork", private_page, leave_to_parent},
    {"seccomp", private_page, confine_and_unmap},
    {"free", large_block, free_block},
    {"trim", top_of_heap, free_block},
    {"variable", variable, protect},
    {"stack", first_stack, protect},
    {"dlclose", plugin_variable, close_plugin},
    {"java", java_archive, unmap},
    {"slow-private-file", other_archive, truncate_file},
    {"slow-truncate", file_page, truncate_file},
    {"slow-moved-file", moved_file_page, truncate_file},
    {"slow-raw", raw_page, unmap_raw},
    {"slow-old-key", keyed_page, turn_key},
};

static void try(const struct way *way)
{
    VANISHING_NOTE("start");

    char *page = way->make();
    strcpy(page, way->name);
    fire_numbers((void *)page);
    if (is_blind)
        blind();
    fire_text(page);
    way->remove(page);
    fire_text(page);
    fire_numbers((void *)page);
    _exit(0);
}

/* Prints each way's name, and what became of its process. */
static void try_ways(void)
{
    for (size_t i = 0; i < COUNT(ways); i++) {
        int status;

        if (fork() == 0)
            try(&ways[i]);
        wait(&status);
        printf("%s %s\n", ways[i].name,
               status == 0                      ? "survived"
               : WEXITSTATUS(status) == LACKING ? "lacking"
                                                : "died");
        fflush(stdout);
    }
}

/* Strings and numbers at every distance from a page's end, before a good page and a missing one. */
static void try_edges(void)
{
    char *pages = mmap(NULL, 3 * PAGE, WRITABLE, ANONYMOUS, -1, 0);

    mprotect(pages + 2 * PAGE, PAGE, PROT_NONE);
    for (size_t at = 0; at < 2 * PAGE; at += 4096)
        fire_text(pages + at);
    if (is_blind)
        blind();
    for (char *end = pages + PAGE; end <= pages + 2 * PAGE; end += PAGE) {
        for (int length = 0; length < 20; length++) {
            for (int gap = end == pages + PAGE ? -length : 0; gap < 10; gap++) {
                char *text = end - gap - length - 1;

                memset(pages, '#', 2 * PAGE);
                sprintf(text, "%.*s", length, "abcdefghijklmnopqrstuvwxyz");
                fire_text(text);
            }
        }
        for (int gap = end == pages + PAGE ? -15 : 0; gap < 10; gap++) {
            struct numbers *numbers = (struct numbers *)(end - gap) - 1;

            *numbers = (struct numbers){-0x102030405060708, 0x11223344, -0x1234, 0xfe};
            fire_numbers(numbers);
        }
    }
    memset(pages, '#', 2 * PAGE);
    fire_text(pages + 100);

    /* One argument that needs a system call does not make the others need one. */
    strcpy(pages, "direct");
    *(int *)(pages + 8) = -7;
    __asm__("" : "+r"(pages) : : "memory");
    VANISHING_BOTH(pages + 2 * PAGE, pages, *(int *)(pages + 8));
}

static char *volatile shared_text;
static volatile int hits_left, is_done;

static void *keep_firing(void *unused)
{
    while (!is_done) {
        if (__atomic_fetch_sub(&hits_left, 1, __ATOMIC_RELAXED) > 0)
            fire_text(shared_text);
        else
            sched_yield();
    }
    return unused;
}

/* On one CPU, this thread wakes in the middle of the other's hits. On two, it runs beside them. */
static void race(void)
{
    pthread_t thread;

    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    prctl(PR_SET_TIMERSLACK, 1);
    pthread_create(&thread, NULL, keep_firing, NULL);
    for (int round = 0; round < 90; round++) {
        char *text = round % 3 ? private_page() : large_block();

        shared_text = memset(text, 'x', 1000);
        for (hits_left = 1000; hits_left > 990;)
            usleep(20);
        if (round % 3 == 2)
            protect(text);
        if (round % 3)
            unmap(text);
        else
            free(text);
        usleep(20);
    }
    is_done = 1;
    pthread_join(thread, NULL);
}

#ifdef __x86_64__
/* The first hit has no thread pointer, as one in the loader has none. */
static void start_early(void)
{
    long thread;

    raw(SYS_arch_prctl, ARCH_GET_FS, (long)&thread, 0, 0, 0);
    raw(SYS_arch_prctl, ARCH_SET_FS, 0, 0, 0, 0);
    fire_text("early");
    raw(SYS_arch_prctl, ARCH_SET_FS, thread, 0, 0, 0);

    char *text = strdup("late");
    fire_text(text);
    blind();
    fire_text(text);
}

enum {
    TRAP_FLAG = 0x100,
};

static volatile int steps_left;

static void take_step(int number, siginfo_t *info, void *context)
{
    if (--steps_left > 0)
        return;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    protect(shared_text);
}

/* A signal handler takes the page away at points all through a hit, many of them in its copy. */
static void step(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = take_step, .sa_flags = SA_SIGINFO},
              NULL);
    shared_text = memset(private_page(), 'x', 400);
    for (int steps = 1; steps < 800; steps += 20) {
        mprotect(shared_text, PAGE, WRITABLE);
        fire_text(shared_text);
        steps_left = steps;
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
        fire_text(shared_text);
        while (steps_left > 0)
            continue;
    }
}
#endif

int main(int argc, char **argv)
{
    /* The page that stands for the stack is well within it. */
    memset(first_stack() - PAGE, 0, PAGE);
    is_blind = argc > 2;
    if (!strcmp(argv[1], "ways"))
        try_ways();
    if (!strcmp(argv[1], "edges"))
        try_edges();
    if (!strcmp(argv[1], "race"))
        race();
#ifdef __x86_64__
    if (!strcmp(argv[1], "step"))
        step();
    if (!strcmp(argv[1], "early"))
        start_early();
#endif
    return 0;
}
