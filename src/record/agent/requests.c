#include "record/agent/requests.h"

#include <unistd.h>

static bool has_ticket(const struct shared *shared, const struct request *request, pid_t tid)
{
    struct proof proof;

    return shared_may_serve(shared, tid) &&
           memory_peek(tid, request->proof_address, &proof, sizeof proof) == sizeof proof &&
           proof.ticket == request->ticket && proof.secret == shared->secret;
}

void request_answer(struct request *request)
{
    __atomic_store_n(&request->is_answered, 1, __ATOMIC_RELEASE);
    shared_wake(&request->is_answered);
}

/* The sender may be in another PID namespace, or its memory may be closed to us. */
static struct sender search_descendants(const struct shared *shared, const struct request *request,
                                        struct sender claimed)
{
    pid_list processes = {0}, threads = {0};
    struct sender sender = claimed;
    struct proc_status status;

    sender.is_gone = proc_has_exited(claimed.tid);
    proc_descendants(getpid(), &processes);
    VEC_EACH (pid, &processes)
        proc_threads(*pid, &threads);
    VEC_EACH (tid, &threads) {
        if (!proc_status(*tid, &status) || status.own_tid != claimed.tid)
            continue;
        if (has_ticket(shared, request, *tid)) {
            sender = (struct sender){status.pid, *tid, true, true, false};
            break;
        }
        sender.is_gone &= !status.has_memory;
        sender.is_known |= *tid == claimed.tid && status.pid == claimed.pid;
    }
    VEC_FREE(&processes);
    VEC_FREE(&threads);
    return sender;
}

struct sender request_identify(const struct shared *shared, struct request *request)
{
    struct sender sender = {request->pid, request->owner, .is_known = false};

    sender.is_known = sender.is_verified = has_ticket(shared, request, sender.tid);
    if (!sender.is_verified)
        sender = search_descendants(shared, request, sender);
    request->owner = sender.tid;
    if (!shared_may_name(shared, sender.pid, sender.tid))
        return (struct sender){UNKNOWN_ID, UNKNOWN_ID, .is_gone = sender.is_gone};
    return sender;
}

void requests_serve(struct control *control, void (*serve)(void *context, struct request *request),
                    void *context)
{
    uint64_t posted = __atomic_exchange_n(&control->posted, 0, __ATOMIC_SEQ_CST);

    /* Whoever writes to the control block can set any bit. */
    for (posted &= (UINT64_C(1) << MAX_REQUESTS) - 1; posted; posted &= posted - 1)
        serve(context, &control->requests[__builtin_ctzll(posted)]);
}

/*
 * Until a request is answered, its owner's id may be from another PID namespace and only seem dead.
 * So an unanswered request is given far longer.
 */
void requests_tidy(struct control *control, struct request_watch *watches)
{
    for (size_t i = 0; i < MAX_REQUESTS; i++) {
        struct request *request = &control->requests[i];
        struct request_watch *watch = &watches[i];
        int32_t owner = __atomic_load_n(&request->owner, __ATOMIC_ACQUIRE);

        /* They are claimed in order, and reading one would give it a page of memory. */
        if (!owner && !request->ticket)
            break;
        if (!owner || request->ticket != watch->ticket || proc_is_alive(owner))
            *watch = (struct request_watch){request->ticket, 0};
        else if (++watch->age > (request->is_answered ? 1 : 200))
            __atomic_compare_exchange_n(&request->owner, &owner, 0, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED);
    }
}
