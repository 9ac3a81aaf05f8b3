/*
 * A seccomp filter that the program installs was not written with the agent in mind, and may kill
 * it for one of our system calls. So we keep a copy of each, and make no call that one would
 * refuse. A filter may be for one thread, but is taken to be for all.
 */
#include "runtime/agent.h"

#include <linux/prctl.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#include "runtime/buffers.h"
#include "runtime/filter.h"
#include "runtime/pages.h"
#include "runtime/hooks.h"

enum {
    MAX_FILTERS = 1024,
    MAX_STEPS = 32768, /* the kernel's limit for one thread */
    STEPS_AT_ONCE = 32,
};

static struct sock_filter *steps; /* mapped for the first filter */
static struct kept_filter {
    uint32_t start;
    uint32_t length; /* 0 until its steps are there */
} filters[MAX_FILTERS];
static uint32_t step_count, filter_count;
static bool allows_nothing;
bool sandbox_forbids_sigaltstack;

static bool passes(const struct sock_fprog *filter, long number, const long *arguments)
{
    struct seccomp_data call = {(int)number, MACHINE_AUDIT_ARCH, (uintptr_t)agent_image, {0}};

    memory_copy(call.args, (uintptr_t)arguments, sizeof call.args);

    uint32_t action = filter_run(filter->filter, filter->len, &call) & SECCOMP_RET_ACTION_FULL;
    return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

/* If the thread is stopped in a wait with a timeout, the kernel makes it another call. */
static bool allows(long number, const long *arguments)
{
    bool is_timed_wait = number == SYS_futex && arguments[1] == FUTEX_WAIT;
    uint32_t count = __atomic_load_n(&filter_count, __ATOMIC_RELAXED);

    for (uint32_t i = 0; i < count && i < MAX_FILTERS; i++) {
        struct sock_fprog filter = {.len = __atomic_load_n(&filters[i].length, __ATOMIC_ACQUIRE)};

        if (!filter.len)
            continue;
        filter.filter = steps + filters[i].start;
        if (!passes(&filter, number, arguments) ||
            (is_timed_wait && !passes(&filter, SYS_restart_syscall, arguments)))
            return false;
    }
    return !allows_nothing;
}

#define PASSES(filter, name, ...) passes(filter, SYS_##name, (const long[6]){__VA_ARGS__})

/* The agent's other calls may fail. Where it cannot sleep, it polls. */
static bool allows_the_essentials(const struct sock_fprog *filter)
{
    long pointer = (long)agent.control;

    return PASSES(filter, gettid, 0) && PASSES(filter, getpid, 0) &&
           PASSES(filter, rt_sigprocmask, SIG_SETMASK, pointer, pointer, 8) &&
           PASSES(filter, futex, pointer, FUTEX_WAKE, 1) &&
           (agent.control->uses_counter || PASSES(filter, clock_gettime, CLOCK_MONOTONIC, pointer));
}

static const struct timespec nap = {.tv_nsec = 1000L * 1000};

static bool allows_naps(void)
{
    long arguments[6] = {0, FUTEX_WAIT};

    /* In the initialiser, clang would keep these addresses as constants, which need relocating. */
    arguments[0] = (long)&step_count;
    arguments[3] = (long)&nap;
    return allows(SYS_futex, arguments);
}

/* The wait has a limit, since a thread that was counted may be gone, as in the child of a fork. */
static void await_zero(const uint32_t *count, bool may_nap)
{
    for (int i = 0; i < PATIENCE_IN_NAPS && __atomic_load_n(count, __ATOMIC_SEQ_CST); i++) {
        if (may_nap)
            machine_syscall(SYS_futex, (long)&(uint32_t){0}, FUTEX_WAIT, 0, (long)&nap, 0, 0);
        else
            SYSCALL(sched_yield);
    }
}

/*
 * Waits for other threads' calls in progress, which were checked only against the earlier filters.
 */
static void await_syscalls(bool may_nap)
{
    for (uint32_t side = 0; side < 2; side++) {
        __atomic_store_n(&threads.open_side, !side, __ATOMIC_SEQ_CST);
        await_zero(&threads.in_syscall[side], may_nap);
    }
}

/* Other threads must first unblock the signals that the agent has blocked. */
static void silence(void)
{
    pages_disable();
    __atomic_store_n(&agent.is_silenced, true, __ATOMIC_SEQ_CST);
    await_zero(&threads.entered, allows_naps());
    allows_nothing = sandbox_forbids_sigaltstack = true;
}

static bool is_same(int tid, const struct sock_filter *kept, const struct sock_fprog *program)
{
    for (size_t at = 0; at < program->len; at += STEPS_AT_ONCE) {
        uint64_t theirs[STEPS_AT_ONCE], ours;
        size_t count = program->len - at < STEPS_AT_ONCE ? program->len - at : STEPS_AT_ONCE;
        size_t size = count * sizeof *kept;

        if (memory_read(tid, theirs, (uintptr_t)(program->filter + at), size) < size)
            return false;
        for (size_t i = 0; i < count; i++) {
            __builtin_memcpy(&ours, &kept[at + i], sizeof ours);
            if (ours != theirs[i])
                return false;
        }
    }
    return true;
}

/* Each new thread may install the same filter, for as long as the program runs. */
static bool is_kept(int tid, const struct sock_fprog *program)
{
    uint32_t count = __atomic_load_n(&filter_count, __ATOMIC_RELAXED);

    for (uint32_t i = 0; i < count && i < MAX_FILTERS; i++)
        if (__atomic_load_n(&filters[i].length, __ATOMIC_ACQUIRE) == program->len &&
            is_same(tid, steps + filters[i].start, program))
            return true;
    return false;
}

static bool map_steps(void)
{
    size_t size = MAX_STEPS * sizeof *steps;
    struct sock_filter *none = NULL, *fresh;

    if (__atomic_load_n(&steps, __ATOMIC_ACQUIRE))
        return true;
    fresh = memory_map(NULL, size, PROT_READ | PROT_WRITE, MAP_NORESERVE);
    if (fresh && !__atomic_compare_exchange_n(&steps, &none, fresh, false, __ATOMIC_ACQ_REL,
                                              __ATOMIC_ACQUIRE))
        SYSCALL(munmap, fresh, size);
    return fresh;
}

static bool allows_new_rings(const struct sock_fprog *filter)
{
    long anchor = (long)agent.ring_anchor;

    return PASSES(filter, mremap, anchor, 0, RING_MIN_SIZE, MREMAP_MAYMOVE) &&
           PASSES(filter, munmap, anchor, RING_MIN_SIZE);
}

/* libseccomp learns what the kernel can do from calls that must fail, and those have no filter. */
static void keep(uint64_t address)
{
    int tid = (int)SYSCALL(gettid);
    struct sock_fprog program;

    if (!address || memory_read(tid, &program, address, sizeof program) < sizeof program ||
        !program.len || is_kept(tid, &program))
        return;

    uint32_t start = __atomic_fetch_add(&step_count, program.len, __ATOMIC_RELAXED);
    uint32_t number = __atomic_fetch_add(&filter_count, 1, __ATOMIC_RELAXED);
    size_t size = program.len * sizeof *steps;
    if (number >= MAX_FILTERS || start + program.len > MAX_STEPS || !map_steps()) {
        silence();
        return;
    }
    if (memory_read(tid, steps + start, (uintptr_t)program.filter, size) < size)
        return;
    program.filter = steps + start;
    if (!allows_the_essentials(&program))
        silence();
    else if (!allows_new_rings(&program))
        buffers_map_all();
    if (!PASSES(&program, membarrier, MEMBARRIER_RESTART_SEQUENCES))
        pages_disable();
    if (!PASSES(&program, sigaltstack, 0, (long)&program))
        sandbox_forbids_sigaltstack = true;
    filters[number].start = start;
    __atomic_store_n(&filters[number].length, program.len, __ATOMIC_RELEASE);
}

static void give_up_counter(void)
{
    agent.lacks_counter = agent.control->uses_counter;
    agent.is_fast = false;
}

void agent_before_seccomp(int number, unsigned first, uint64_t second, uint64_t third)
{
    bool is_prctl = number == SYS_prctl;
    bool is_strict = is_prctl ? first == PR_SET_SECCOMP && second == SECCOMP_MODE_STRICT
                              : first == SECCOMP_SET_MODE_STRICT && !(unsigned)second && !third;

    if (is_strict || (is_prctl && first == PR_SET_TSC && (unsigned)second == PR_TSC_SIGSEGV))
        give_up_counter();
    if ((is_prctl && first != PR_SET_SECCOMP) || allows_nothing)
        return;
    if (!agent.identity.pid) {
        agent.identity.pid = (int32_t)SYSCALL(getpid);
        SYSCALL(prctl, PR_GET_NAME, agent.identity.name);
    }

    /* The new filter does not bind this thread until it has waited for the others. */
    bool may_nap = allows_naps();
    if (is_prctl ? second == SECCOMP_MODE_FILTER : first == SECCOMP_SET_MODE_FILTER)
        keep(third);
    else if (is_strict)
        silence();
    __atomic_store_n(&sandbox_allows, allows, __ATOMIC_RELEASE);
    if (!is_prctl && first == SECCOMP_SET_MODE_FILTER && second & SECCOMP_FILTER_FLAG_TSYNC &&
        third)
        await_syscalls(may_nap);
}
