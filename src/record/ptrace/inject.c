#include "record/ptrace/inject.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/process/machine.h"
#include "record/process/proc.h"
#include "record/ptrace/tasks.h"

enum {
    BELOW_STACK = 128 + 32, /* x86-64's red zone, and the kernel's struct sigaction */
    MAX_DEEP_SLEEPS = 500,
};

static int find_stop(pid_t tid, int options)
{
    siginfo_t stop = {0};

    while (waitid(P_PID, tid, &stop, WSTOPPED | WNOWAIT | __WALL | options) != 0)
        if (errno != EINTR)
            return 0;
    /* Its id has gone to another thread, which has called exec. */
    return stop.si_status >> 8 == PTRACE_EVENT_EXEC ? 0 : stop.si_status;
}

int inject_await(pid_t tid)
{
    return find_stop(tid, 0);
}

int inject_peek(pid_t tid)
{
    return find_stop(tid, WNOHANG);
}

int inject_stop(pid_t tid, bool is_patient)
{
    struct proc_status status;

    if (ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) != 0)
        return 0;
    for (int sleeps = 0; proc_status(tid, &status) && strchr("RD", status.state); usleep(20))
        if (status.state == 'D' && (!is_patient || ++sleeps > MAX_DEEP_SLEEPS))
            break;
    return inject_peek(tid);
}

/* The vDSO has a system call instruction on every processor, and is never unloaded. */
static uint64_t find_instruction(const struct machine_state *state)
{
    AUTO_MAPS maps = {0};

    maps_read(&maps, state->tid);
    VEC_EACH (mapping, &maps.list) {
        if (strcmp(mapping->path, "[vdso]") != 0)
            continue;

        AUTO_FREE uint8_t *code = xcalloc(mapping->end - mapping->start, 1);
        size_t size = memory_peek(state->tid, mapping->start, code, mapping->end - mapping->start);
        const uint8_t *found = machine_find_call(state, code, size);
        return found ? mapping->start + (found - code) : 0;
    }
    return 0;
}

/* The kernel queues a blocked signal again, so only SIGSTOP is really passed on. */
static int step(struct injection *injection, int request)
{
    ptrace(request, injection->tid, NULL, (long)injection->signal);

    int stop = inject_await(injection->tid);
    injection->signal = stop < SYSCALL_STOP ? stop : 0;
    return stop;
}

/* It ends in the kernel's code for signals, which will then restart a call that we interrupted. */
static int run(struct injection *injection, struct machine_state state, uint64_t new, uint64_t old)
{
    struct syscall call = syscall_sigaction(machine_elf(&state));
    int stop;

    memcpy(call.arguments, (uint64_t[]){SIGTRAP, new, old, 8}, 4 * sizeof(uint64_t));
    machine_make_call(&state, &call, *injection->instruction);
    do
        stop = step(injection, PTRACE_SYSCALL);
    while (stop && stop != SYSCALL_STOP);
    if (stop && ptrace(PTRACE_INTERRUPT, injection->tid, NULL, NULL) == 0)
        stop = step(injection, PTRACE_CONT);
    return stop >> 8 == PTRACE_EVENT_STOP ? stop : 0;
}

uint64_t inject_handler(struct injection *injection, uint64_t handler)
{
    pid_t tid = injection->tid;
    struct machine_state state;

    if (!machine_get(&state, tid) ||
        !(*injection->instruction || (*injection->instruction = find_instruction(&state))))
        return 0;

    uint64_t action = (machine_stack(&state) - BELOW_STACK) & -16, mask = thread_mask(tid);
    size_t size = machine_word_size(&state);
    uint64_t present = 0;
    struct machine_vectors vectors;

    machine_save_vectors(&state, &vectors);
    thread_set_mask(tid, UINT64_MAX);

    int stop = run(injection, state, 0, action);
    if (stop && machine_call_succeeded(tid) && memory_peek(tid, action, &present, size) &&
        !present && handler && memory_poke(tid, action, &handler, size)) {
        stop = run(injection, state, action, 0);
        present = handler;
    }
    if (!stop)
        return 0;
    machine_restore(&state, &vectors);
    thread_set_mask(tid, mask);
    /* The process has been told to stop meanwhile, which the caller must hear of. */
    if ((uint8_t)stop != SIGTRAP)
        ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
    return present;
}
