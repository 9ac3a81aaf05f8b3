#include "library/trace.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "library/collection.h"
#include "library/failure.h"
#include "library/readers.h"
#include "library/spawn.h"
#include "library/table.h"
#include "runtime/buffers.h"

enum state {
    IDLE,
    CHANGING, /* one thread is starting or stopping the trace */
    TRACING,
};

struct agent agent;
uint32_t trace_number;

static enum state state;
static pid_t owner; /* the process that started the trace */

/* Keeps a fork from copying the trace's memory while it is half attached or half released. */
static pthread_mutex_t memory_mutex = PTHREAD_MUTEX_INITIALIZER;
static int forking_tid;

/*
 * The state is not a lock, because stopping waits for probe functions, and they would deadlock if
 * they waited for it in turn.
 */
static bool change_state(enum state from, enum state to)
{
    return __atomic_compare_exchange_n(&state, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
}

static void before_fork(void)
{
    pthread_mutex_lock(&memory_mutex);
    forking_tid = (int)SYSCALL(gettid);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&memory_mutex);
}

static void enter_child(void)
{
    /* The thread may be in the middle of an event, which is the parent's to finish. */
    if (agent.control)
        buffers_leave_to_parent(forking_tid);
    /* A thread that was starting or stopping the trace does not exist in the child. */
    change_state(CHANGING, trace_current() ? TRACING : IDLE);
    after_fork();
}

static void prepare_for_forks(void)
{
    pthread_atfork(before_fork, after_fork, enter_child);
}

/* Returns an errno value. The caller has memory_mutex. */
static int map_memory(int segment)
{
    static uint32_t count;
    struct control *control = shmat(segment, NULL, 0);

    if ((intptr_t)control == -1)
        return errno;
    madvise(control, sizeof *control, MADV_DONTDUMP);
    owner = getpid();

    /*
     * A thread knows its ring by a token that is made from a ticket. Each trace has its own range
     * of tickets, so that a token from an earlier trace never matches.
     */
    control->tickets = (uint64_t)++count << 40;
    control->has_thread_pointer = false;
    agent.control = control;
    buffers_attach();
    __atomic_store_n(&trace_number, count, __ATOMIC_RELEASE);
    return 0;
}

static int attach(int segment)
{
    pthread_mutex_lock(&memory_mutex);

    int error = map_memory(segment);
    pthread_mutex_unlock(&memory_mutex);
    return error ? failure_set(-error, "cannot attach the trace's shared memory") : 0;
}

/* No thread may be writing an event. */
static void release_memory(void)
{
    pthread_mutex_lock(&memory_mutex);
    buffers_detach();
    shmdt(agent.control);
    agent = (struct agent){0};
    pthread_mutex_unlock(&memory_mutex);
}

/* If the request ends the trace, this returns only when the trace is on disk. */
static int request_end(enum collection_request kind)
{
    static const char gone[] = "the collector ended before the trace did";
    struct recorder_call call;
    int result = 0;

    if (!call_begin(&call, (enum request_kind)kind))
        return failure_set(-EPIPE, gone);

    char *answer = (char *)call.request->hit.fields;
    *answer = '\0';
    call_send(&call);
    if (!__atomic_load_n(&call.request->is_answered, __ATOMIC_ACQUIRE))
        result = failure_set(-EPIPE, gone);
    else if (*answer)
        result = failure_set(-EIO, answer);
    call_end(&call);
    return result;
}

/*
 * Ends the trace if no other process has it. The collector decides that, because a process that
 * has given up its privileges can no longer ask how many have the shared memory attached.
 */
static int leave(void)
{
    return control_is_open(agent.control) ? request_end(COLLECT_LEAVE) : 0;
}

static int stop(void)
{
    table_record(NULL);
    __atomic_store_n(&trace_number, 0, __ATOMIC_RELEASE);
    sdtkit_synchronize();

    int result = owner == getpid() ? request_end(COLLECT_STOP) : leave();
    release_memory();
    return result;
}

static int start(const char *path, const char *pattern, unsigned flags)
{
    /* A child that was forked during a stop still has the memory of its parent's trace. */
    if (agent.control) {
        sdtkit_synchronize();
        release_memory();
    }

    int result = collector_spawn(path, flags, attach);
    if (result != 0)
        return result;
    result = table_record(pattern);
    if (result == 0)
        return 0;
    stop();
    return failure_set(result, "cannot turn the sites on");
}

int sdtkit_trace_start(const char *path, const char *pattern, unsigned flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int cancel_state;

    if (!path || flags & ~(SDTKIT_TRACE_REPLACE | SDTKIT_TRACE_DISCARD))
        return failure_set(-EINVAL, "there is no path, or a flag is unknown");
    if (readers_include_caller())
        return failure_set(-EDEADLK, "a probe function cannot start the trace");
    pthread_once(&once, prepare_for_forks);
    if (!change_state(IDLE, CHANGING))
        return failure_set(-EBUSY, "the process already has a trace");

    /* A thread that was cancelled while it waited for the collector would leave CHANGING for ever.
     */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

    int result = start(path, pattern, flags);
    change_state(CHANGING, result ? IDLE : TRACING);
    pthread_setcancelstate(cancel_state, NULL);
    return result;
}

int sdtkit_trace_stop(void)
{
    if (readers_include_caller())
        return failure_set(-EDEADLK, "a probe function cannot stop the trace");
    if (!change_state(TRACING, CHANGING))
        return failure_set(-ENOENT, "the process has no trace");

    int result = stop();
    change_state(CHANGING, IDLE);
    return result;
}

/*
 * Completes the trace before the program ends. The memory stays mapped, because other threads may
 * still be writing.
 */
__attribute__((destructor(101))) static void finish_at_exit(void)
{
    if (change_state(TRACING, CHANGING))
        leave();
}
