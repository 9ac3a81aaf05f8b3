/* How the agent talks to the recorder. */
#include "runtime/agent.h"

#include <signal.h>
#include <time.h>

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

void recorder_wait(uint32_t *word, uint32_t value)
{
    struct timespec patience = {.tv_nsec = 50 * 1000 * 1000};

    SYSCALL(futex, word, FUTEX_WAIT, value, &patience);
}

void recorder_wake(void)
{
    struct control *control = agent.control;

    __atomic_add_fetch(&control->bell, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&control->is_asleep, __ATOMIC_SEQ_CST))
        SYSCALL(futex, &control->bell, FUTEX_WAKE, 1);
}

static struct request *claim(struct control *control, int32_t tid)
{
    for (unsigned tries = 1; control_is_open(control); tries++) {
        struct request *request = &control->requests[(tries - 1) % MAX_REQUESTS];
        int32_t nobody = 0;

        if (__atomic_compare_exchange_n(&request->owner, &nobody, tid, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return request;
        if (tries % MAX_REQUESTS == 0)
            SYSCALL(nanosleep, &(struct timespec){.tv_nsec = 500 * 1000});
    }
    return NULL;
}

bool call_begin(struct call *call, enum request_kind kind)
{
    struct control *control = agent.control;

    if (!control_is_open(control))
        return false;
    call->mask = signals_block();
    call->request = claim(control, (int32_t)SYSCALL(gettid));
    if (!call->request) {
        signals_restore(call->mask);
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

bool call_send(struct call *call)
{
    struct control *control = agent.control;
    struct request *request = call->request;

    request->is_answered = 0;
    __atomic_or_fetch(&control->posted, UINT64_C(1) << (request - control->requests),
                      __ATOMIC_SEQ_CST);
    recorder_wake();
    while (!__atomic_load_n(&request->is_answered, __ATOMIC_ACQUIRE)) {
        if (!control_is_open(control))
            return false;
        recorder_wait(&request->is_answered, 0);
    }
    return true;
}

void call_end(struct call *call)
{
    __atomic_store_n(&call->request->owner, 0, __ATOMIC_RELEASE);
    signals_restore(call->mask);
}
