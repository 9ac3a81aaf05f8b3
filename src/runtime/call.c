/* How the agent talks to the recorder. */
#include "runtime/agent.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

#include "runtime/buffers.h"

enum {
    /* More than any caller of stack_probe() goes on to use. */
    STACK_NEED = 768 + MACHINE_SYSCALL_STACK,
};

bool (*sandbox_allows)(long number, const long *arguments);

long agent_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    uint32_t *count = &threads.in_syscall[__atomic_load_n(&threads.open_side, __ATOMIC_RELAXED)];

    __atomic_add_fetch(count, 1, __ATOMIC_SEQ_CST);

    /* The filters are looked at only once the call is counted; see await_syscalls(). */
    bool is_refused = __atomic_load_n(&sandbox_allows, __ATOMIC_SEQ_CST) &&
                      !sandbox_allows(number, (const long[]){a, b, c, d, e, f});
    long result = is_refused ? -EPERM : machine_syscall(number, a, b, c, d, e, f);
    __atomic_sub_fetch(count, 1, __ATOMIC_RELEASE);
    return result;
}

bool agent_misses(void)
{
    struct process_identity *first = &agent.control->silenced;
    int32_t none = 0;

    if (!__atomic_load_n(&agent.is_silenced, __ATOMIC_SEQ_CST))
        return false;
    if (__atomic_compare_exchange_n(&first->pid, &none, agent.identity.pid, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
        memory_copy(first->name, (uintptr_t)agent.identity.name, sizeof first->name);
    return true;
}

__attribute__((noinline)) void stack_probe(void)
{
    char room[STACK_NEED];
    const volatile char *lowest = room;

    /* It is only read, because a stack that has no guard page may end in the middle of it. */
    __asm__("" : "+r"(lowest));
    (void)*lowest;
}

uint64_t signals_block(void)
{
    uint64_t all = ~UINT64_C(0), mask = 0;

    SYSCALL(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    return mask;
}

void signals_restore(uint64_t mask)
{
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

void agent_nap(void)
{
    static const struct timespec nap = {.tv_nsec = 1000L * 1000};

    if (SYSCALL(futex, &(uint32_t){0}, FUTEX_WAIT, 0, &nap) == -EPERM)
        SYSCALL(sched_yield);
}

static bool is_paused_by_another(void)
{
    int32_t pauser = __atomic_load_n(&threads.pauser, __ATOMIC_SEQ_CST);

    return pauser && pauser != SYSCALL(gettid);
}

void agent_pause(void)
{
    __atomic_store_n(&threads.pauser, (int32_t)SYSCALL(gettid), __ATOMIC_SEQ_CST);
    for (int i = 0; i < PATIENCE_IN_NAPS && __atomic_load_n(&threads.entered, __ATOMIC_SEQ_CST);
         i++)
        agent_nap();
}

void agent_resume(void)
{
    __atomic_store_n(&threads.pauser, 0, __ATOMIC_SEQ_CST);
}

static void count_entry(void)
{
    __atomic_add_fetch(&threads.entered, 1, __ATOMIC_SEQ_CST);
    while (is_paused_by_another()) {
        __atomic_sub_fetch(&threads.entered, 1, __ATOMIC_RELEASE);
        agent_nap();
        __atomic_add_fetch(&threads.entered, 1, __ATOMIC_SEQ_CST);
    }
}

bool agent_enter(uint64_t *mask)
{
    stack_probe();
    count_entry();
    if (!control_is_open(agent.control) || agent_misses()) {
        __atomic_sub_fetch(&threads.entered, 1, __ATOMIC_RELEASE);
        return false;
    }
    *mask = signals_block();
    return true;
}

void agent_leave(uint64_t mask)
{
    signals_restore(mask);
    __atomic_sub_fetch(&threads.entered, 1, __ATOMIC_RELEASE);
}

void recorder_wait(uint32_t *word, uint32_t value)
{
    struct timespec patience = {.tv_nsec = 50 * 1000 * 1000};

    if (SYSCALL(futex, word, FUTEX_WAIT, value, &patience) == -EPERM)
        SYSCALL(sched_yield);
}

void recorder_wake(void)
{
    struct control *control = agent.control;

    __atomic_add_fetch(&control->bell, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&control->is_asleep, __ATOMIC_SEQ_CST))
        SYSCALL(futex, &control->bell, FUTEX_WAKE, 1);
}

static struct request *claim_if_free(struct control *control, int32_t tid)
{
    for (size_t i = 0; i < MAX_REQUESTS; i++) {
        int32_t nobody = 0;

        if (__atomic_compare_exchange_n(&control->requests[i].owner, &nobody, tid, false,
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
            return &control->requests[i];
    }
    return NULL;
}

/* Hundreds of threads may wait here, and if they polled, the recorder would get no CPU. */
static struct request *claim(struct control *control, int32_t tid)
{
    struct request *request = claim_if_free(control, tid);

    if (request)
        return request;
    __atomic_add_fetch(&control->claimants, 1, __ATOMIC_SEQ_CST);
    while (!request && control_is_open(control)) {
        uint32_t releases = __atomic_load_n(&control->releases, __ATOMIC_SEQ_CST);

        request = claim_if_free(control, tid);
        if (!request)
            SYSCALL(futex, &control->releases, FUTEX_WAIT, releases,
                    &(struct timespec){.tv_nsec = 500 * 1000 * 1000});
    }
    __atomic_sub_fetch(&control->claimants, 1, __ATOMIC_RELAXED);
    if (!request)
        SYSCALL(futex, &control->releases, FUTEX_WAKE, INT32_MAX);
    return request;
}

bool call_begin(struct recorder_call *call, enum request_kind kind)
{
    struct control *control = agent.control;

    if (!agent_enter(&call->mask))
        return false;
    call->request = claim(control, (int32_t)SYSCALL(gettid));
    if (!call->request) {
        agent_leave(call->mask);
        return false;
    }
    call->proof.secret = control->secret;
    call->proof.ticket = __atomic_add_fetch(&control->tickets, 1, __ATOMIC_RELAXED);
    call->request->kind = kind;
    call->request->pid = (int32_t)SYSCALL(getpid);
    call->request->ticket = call->proof.ticket;
    call->request->proof_address = (uintptr_t)&call->proof;
    return true;
}

/* Whether the process has given up root and changed its control block, tired of waiting for us. */
static bool is_abandoned(const struct recorder_call *call)
{
    return call->proof.secret != agent.control->secret;
}

bool call_send(struct recorder_call *call)
{
    struct control *control = agent.control;
    struct request *request = call->request;

    request->is_answered = 0;
    __atomic_or_fetch(&control->posted, UINT64_C(1) << (request - control->requests),
                      __ATOMIC_SEQ_CST);
    recorder_wake();
    while (!__atomic_load_n(&request->is_answered, __ATOMIC_ACQUIRE)) {
        if (!control_is_open(control) || is_abandoned(call))
            return false;
        recorder_wait(&request->is_answered, 0);
    }
    return true;
}

void call_end(struct recorder_call *call)
{
    struct control *control = agent.control;

    if (!is_abandoned(call))
        __atomic_store_n(&call->request->owner, 0, __ATOMIC_SEQ_CST);
    /* It must not stay on the stack of a process that goes on to give up root. */
    __atomic_store_n(&call->proof.secret, 0, __ATOMIC_RELAXED);
    if (__atomic_load_n(&control->claimants, __ATOMIC_SEQ_CST)) {
        __atomic_add_fetch(&control->releases, 1, __ATOMIC_SEQ_CST);
        SYSCALL(futex, &control->releases, FUTEX_WAKE, 1);
    }
    agent_leave(call->mask);
}
