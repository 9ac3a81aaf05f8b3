#include "library/trace.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "library/collection.h"
#include "library/readers.h"
#include "library/spawn.h"
#include "library/table.h"
#include "runtime/buffers.h"

enum state {
    IDLE,
    CHANGING,
    TRACING,
};

struct agent agent;
uint32_t trace_number;

static enum state state;
static pid_t owner;
static char message[MAX_MESSAGE_SIZE];

/* Not a lock, since stopping waits for probe functions, which may call these too. */
static bool move(enum state from, enum state to)
{
    return __atomic_compare_exchange_n(&state, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
}

static int explain(int result, const char *text)
{
    snprintf(message, sizeof message, "%.*s", (int)sizeof message - 1, text);
    return result;
}

static __thread int forking_tid;

static void before_fork(void)
{
    forking_tid = trace_current() ? (int)SYSCALL(gettid) : 0;
}

/* The thread may be in the middle of an event, which is the parent's to finish. */
static void enter_child(void)
{
    if (forking_tid)
        buffers_leave_to_parent(forking_tid);
}

static int attach(int segment)
{
    static uint32_t count;
    struct control *control = shmat(segment, NULL, 0);

    if ((intptr_t)control == -1)
        return explain(-errno, "cannot attach the trace's shared memory");
    madvise(control, sizeof *control, MADV_DONTDUMP);
    owner = getpid();
    if (count == 0)
        pthread_atfork(before_fork, NULL, enter_child);

    /* Tokens come from tickets, and threads remember those of earlier traces. */
    control->tickets = (uint64_t)++count << 40;
    control->has_thread_pointer = false;
    agent.control = control;
    buffers_attach();
    __atomic_store_n(&trace_number, count, __ATOMIC_RELEASE);
    return 0;
}

/* Returns when the trace is on disk, if this ends it. */
static int finish(enum collection_request kind)
{
    static const char gone[] = "the collector ended before the trace did";
    struct call call;

    if (!call_begin(&call, (enum request_kind)kind))
        return explain(-EPIPE, gone);
    *call.request->hit.fields = 0;
    call_send(&call);

    const char *failure = (const char *)call.request->hit.fields;
    int result = !__atomic_load_n(&call.request->is_answered, __ATOMIC_ACQUIRE)
                     ? explain(-EPIPE, gone)
                     : explain(*failure ? -EIO : 0, failure);
    call_end(&call);
    return result;
}

/* Only the collector can count the users, once a process has given up its privileges. */
static int leave(void)
{
    return control_is_open(agent.control) ? finish(COLLECT_LEAVE) : 0;
}

static int detach(void)
{
    table_record(NULL);
    __atomic_store_n(&trace_number, 0, __ATOMIC_RELEASE);
    sdtkit_synchronize();

    int result = owner == getpid() ? finish(COLLECT_STOP) : leave();
    buffers_detach();
    shmdt(agent.control);
    agent = (struct agent){0};
    return result;
}

static int start(const char *path, const char *pattern, unsigned flags)
{
    int result = collector_spawn(path, flags, attach, message);

    if (result == 0 && (result = table_record(pattern)) != 0) {
        detach();
        explain(result, "cannot turn the sites on");
    }
    return result;
}

int sdtkit_trace_start(const char *path, const char *pattern, unsigned flags)
{
    if (!path || flags & ~(SDTKIT_TRACE_REPLACE | SDTKIT_TRACE_DISCARD))
        return explain(-EINVAL, "there is no path, or a flag is unknown");
    if (readers_include_caller())
        return explain(-EDEADLK, "a probe function cannot start the trace");
    if (!move(IDLE, CHANGING))
        return explain(-EBUSY, "the process already has a trace");

    int result = start(path, pattern, flags);
    move(CHANGING, result ? IDLE : TRACING);
    return result;
}

int sdtkit_trace_stop(void)
{
    if (readers_include_caller())
        return explain(-EDEADLK, "a probe function cannot stop the trace");
    if (!move(TRACING, CHANGING))
        return explain(-ENOENT, "the process has no trace");

    int result = detach();
    move(CHANGING, IDLE);
    return result;
}

const char *sdtkit_trace_error(void)
{
    return message;
}

/* So that the trace is whole when the program has ended. Other threads may still be writing. */
__attribute__((destructor(101))) static void finish_at_exit(void)
{
    if (move(TRACING, CHANGING))
        leave();
}
