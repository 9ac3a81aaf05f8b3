#include "record/kernel/events.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/kernel/queues.h"
#include "record/kernel/snapshot.h"
#include "trace/kernel.h"

/* The kernel's bits of a thread's state. */
enum {
    TASK_UNINTERRUPTIBLE = 0x2,
    TASK_STOPPED_TRACED_OR_FROZEN = 0x4 | 0x8 | 0x8000,
    TASK_DEAD = 0x80,
    TASK_NOLOAD = 0x400,
};

enum {
    LEAST_THREADS_PER_SWEEP = 256,
};

#ifdef __aarch64__
#define HIDES_FIRST_RETURN true
#else
#define HIDES_FIRST_RETURN false
#endif

struct thread {
    uint32_t tid;
    struct thread *process; /* its first thread, which has the map */
    struct code_map map;
    uint32_t call; /* that it is in, or CALL_UNKNOWN */
    uint64_t call_time;
    bool in_agents_call;
    bool in_agents_fault;
    bool has_new_map; /* perf has told of an exec, and its event is yet to come */
    bool is_untraced;
    bool is_newborn;     /* it has yet to leave the call that made it */
    bool has_left_early; /* we have said that it did, so the kernel need not */
    char new_name[RECORD_NAME_SIZE];
    uint64_t dead_at; /* a time at which it no longer existed, or 0 */
    bool is_kept;     /* by the current sweep */
};

static struct thread *find_thread(struct events *events, uint32_t tid)
{
    struct thread *thread = map_get(&events->threads, (const char *)&tid, sizeof tid);

    if (!thread) {
        thread = xcalloc(1, sizeof *thread);
        *thread = (struct thread){tid, thread, .map.pid = (pid_t)tid, .call = CALL_UNKNOWN};
        *map_slot(&events->threads, (const char *)&thread->tid, sizeof tid) = thread;
        VEC_PUSH(&events->all_threads, thread);
    }
    return thread;
}

static void free_thread(struct thread *thread)
{
    code_map_clear(&thread->map);
    free(thread);
}

/*
 * Forgets dead threads, so that memory stays flat while they come and go. A record of a death may
 * be lost or not be asked for, so this asks the kernel. Records lag behind, and so a thread is
 * needed until they reach the moment at which it was found dead.
 */
static void sweep_threads(struct events *events, uint64_t record_time)
{
    size_t kept = 0;

    VEC_EACH (each, &events->all_threads) {
        struct thread *thread = *each;

        if (syscall(SYS_tkill, thread->tid, 0) == 0 || errno != ESRCH)
            thread->dead_at = 0;
        else if (!thread->dead_at)
            thread->dead_at = clock_bridge_now(events->packets.bridge);
        if (thread->dead_at && thread->dead_at < record_time)
            continue;
        for (; !thread->is_kept; thread = thread->process)
            thread->is_kept = true;
    }
    map_free(&events->threads);
    VEC_EACH (each, &events->all_threads) {
        struct thread *thread = *each;

        if (!thread->is_kept) {
            free_thread(thread);
            continue;
        }
        thread->is_kept = false;
        *map_slot(&events->threads, (const char *)&thread->tid, sizeof thread->tid) = thread;
        events->all_threads.items[kept++] = thread;
    }
    events->all_threads.count = kept;
    events->last_thread = NULL;
    events->next_sweep = kept + kept / 2 + LEAST_THREADS_PER_SWEEP;
}

static struct thread *thread_of(struct events *events, const struct record *record)
{
    struct thread *thread = events->last_thread;

    if (!thread || thread->tid != record->tid)
        thread = events->last_thread = find_thread(events, record->tid);
    if (thread->process->tid != record->pid)
        thread->process = find_thread(events, record->pid);
    return thread;
}

static const char *vector_name(uint64_t vector)
{
    static const char *const names[] = {[0xec] = "local_timer",
                                        [0xf4] = "deferred_error",
                                        [0xf6] = "irq_work",
                                        [0xf7] = "platform",
                                        [0xf9] = "threshold",
                                        [0xfa] = "thermal",
                                        [0xfb] = "call_function_single",
                                        [0xfc] = "call_function",
                                        [0xfd] = "reschedule",
                                        [0xfe] = "apic_error"};
    uint8_t number = vector;

    return number < COUNT_OF(names) && names[number] ? names[number] : "spurious";
}

static const char *softirq_name(uint32_t number)
{
    static const char *const names[] = {"hi",       "timer",   "net_tx", "net_rx",  "block",
                                        "irq_poll", "tasklet", "sched",  "hrtimer", "rcu"};

    return number < COUNT_OF(names) ? names[number] : "unknown";
}

static enum kernel_wait wait_of(const struct thread *thread, uint32_t state)
{
    if (!state)
        return KERNEL_WAITS_FOR_CPU;
    if (state & STATE_UNKNOWN)
        return KERNEL_WAITS;
    if (state & TASK_DEAD)
        return KERNEL_DIES;
    if (state & STATE_HELD_BY_RECORDER)
        return KERNEL_WAITS_FOR_RECORDER;
    if (state & TASK_STOPPED_TRACED_OR_FROZEN)
        return KERNEL_STOPS;
    if (thread->in_agents_call)
        return KERNEL_WAITS_FOR_RECORDER;
    if (state & STATE_WAITS_FOR_IO)
        return KERNEL_WAITS_FOR_IO;
    return state & TASK_UNINTERRUPTIBLE && !(state & TASK_NOLOAD) ? KERNEL_BLOCKS : KERNEL_SLEEPS;
}

static void leave_cpu(struct events *events, const struct thread *thread,
                      const struct record *record, struct event event)
{
    event.words = (const uint64_t[]){wait_of(thread, record->number), record->words[0]};
    packets_put(&events->packets, &event);
}

/*
 * Returns the size of the paths in a system call's record. BPF cannot read a page that the process
 * has yet to touch, which is common for a string literal, so that is read from its file.
 */
static size_t take_paths(struct events *events, struct code_map *map, unsigned count,
                         const char *extra, const char **texts)
{
    size_t size = 0;

    for (unsigned i = 0; i < count; i++) {
        const struct record_path *path = (const void *)(extra + size);

        texts[i] = path->size ? path->text : code_map_constant(&events->code, map, path->address);
        size += sizeof *path + path->size;
    }
    return size;
}

static void enter_call(struct events *events, struct thread *thread, const struct record *record,
                       struct event event)
{
    struct code_map *map = &thread->process->map;

    thread->call = event.call = record->number;
    thread->call_time = record->time;
    thread->in_agents_fault = thread->is_newborn = thread->has_left_early = false;

    /* The agent starts no program of its own, but makes the call for a static or Go program. */
    bool is_exec = record->number == SYS_execve || record->number == SYS_execveat;
    thread->in_agents_call =
        !is_exec && code_map_is_agent(&events->code, map, record->words[0] - 1);
    if (thread->in_agents_call)
        return;

    unsigned path_count = record->word_count > 2 ? record->words[2] : 0;
    size_t size;
    const char *extra = record_extra(record, &size);
    size_t paths_size = take_paths(events, map, path_count, extra, &event.texts[1]);
    struct caller caller = code_map_caller(&events->code, map, record->words[0],
                                           (const void *)(extra + paths_size), size - paths_size);
    events->has_calls = true;
    events->has_callers |= caller.address != 0;
    event.words = (const uint64_t[]){caller.address, record->words[1], record->words[1] >> 32};
    event.texts[0] = caller.name;
    packets_put(&events->packets, &event);
}

/* The registers no longer name the call after sigreturn, or an exec of another kind of code. */
static void leave_call(struct events *events, struct thread *thread, const struct record *record,
                       struct event event)
{
    bool is_sure = thread->call != CALL_UNKNOWN && thread->call_time > events->last_loss;
    bool is_agents = thread->in_agents_call && (is_sure || thread->call == record->number);

    event.call = is_sure || record->number == CALL_UNKNOWN ? thread->call : record->number;
    thread->call = CALL_UNKNOWN;
    thread->in_agents_call = thread->in_agents_fault = false;
    if (!is_agents && !thread->has_left_early)
        packets_put(&events->packets, &event);
    thread->is_newborn = thread->has_left_early = false;
}

/* On aarch64 a new thread returns unseen, and would seem to stay in the kernel. */
static void enter_cpu(struct events *events, struct thread *thread, struct event event)
{
    packets_put(&events->packets, &event);
    if (!thread->is_newborn || !HIDES_FIRST_RETURN)
        return;
    event.kind = RECORD_CALL_EXIT;
    event.call = thread->call;
    event.words = (const uint64_t[]){0};
    packets_put(&events->packets, &event);
    thread->is_newborn = false;
    thread->has_left_early = true;
}

static bool is_agents_fault(struct events *events, struct thread *thread,
                            const struct record *record)
{
    bool is_in_kernel = record->words[1];

    return is_in_kernel ? thread->in_agents_call
                        : code_map_is_agent(&events->code, &thread->process->map, record->words[2]);
}

static void fork_thread(struct events *events, const struct thread *parent,
                        const struct record *record)
{
    struct thread *child = find_thread(events, record->words[1]);

    child->process = find_thread(events, record->words[0]);
    child->dead_at = 0;
    child->call = parent->call;
    child->call_time = parent->call_time;
    child->is_newborn = parent->call != CALL_UNKNOWN;
    child->in_agents_call = child->in_agents_fault = child->has_new_map = child->is_untraced =
        false;
    if (child->process == child && child != parent->process)
        code_map_copy(&child->map, &parent->process->map);
}

/* The command is first seen in the middle of its exec, so nothing else has said that it runs. */
static void introduce_command(struct events *events, struct event event, const char *name)
{
    event.kind = RECORD_SNAPSHOT;
    event.words = (const uint64_t[]){getpid(), KERNEL_WAITS_FOR_CPU};
    event.texts[0] = name;
    event.texts[1] = events->command;
    packets_put(&events->packets, &event);
    events->command = NULL;
    event.kind = RECORD_SWITCH_IN;
    event.words = (const uint64_t[]){KERNEL_HIDDEN_THREAD};
    if (events->groups & GROUP_SCHED)
        packets_put(&events->packets, &event);
}

static void exec_thread(struct events *events, struct thread *thread, struct event event)
{
    const struct thread *old = *event.words ? find_thread(events, *event.words) : thread;

    if (events->command)
        introduce_command(events, event, event.texts[0]);
    if (!thread->has_new_map)
        code_map_clear(&thread->map);
    thread->has_new_map = thread->in_agents_call = false;
    thread->call = *event.words ? old->call : CALL_UNKNOWN;
    thread->call_time = old->call_time;
    packets_put(&events->packets, &event);
}

/* The kernel gives the arguments with a NUL after each. */
static void take_exec(struct events *events, struct thread *thread, const struct record *record,
                      struct event event)
{
    size_t size;
    const char *arguments = record_extra(record, &size) + RECORD_NAME_SIZE + RECORD_PATH_SIZE;
    char command[RECORD_PATH_SIZE + 1] = "";

    for (size_t i = 0; i < record->number && i < RECORD_PATH_SIZE; i++)
        if (arguments[i] || i + 1 < record->number)
            command[i] = (char)(arguments[i] ?: ' ');
    event.texts[2] = command;
    exec_thread(events, thread, event);
}

static void begin_program(struct events *events, struct thread *thread, struct event event)
{
    code_map_clear(&thread->map);
    thread->has_new_map = true;
    /* It only seemed to: another thread has executed a program, and taken its number. */
    events->untraced_count -= thread->is_untraced;
    thread->is_untraced = false;
    snprintf(thread->new_name, sizeof thread->new_name, "%s", event.texts[0]);
    if (events->is_from_perf && events->command)
        introduce_command(events, event, thread->new_name);
}

/* perf names a new program's file only by mapping it. */
static void add_mapping(struct events *events, struct thread *thread, struct event event)
{
    const uint64_t *words = event.words;

    code_map_add(&events->code, &thread->process->map,
                 (struct code_range){words[0], words[0] + words[1], words[2], words[3],
                                     .path = event.texts[0]});
    if (events->is_from_perf && thread->has_new_map && words[3]) {
        event.kind = RECORD_EXEC;
        event.words = (const uint64_t[]){0};
        event.texts[1] = event.texts[0];
        event.texts[0] = thread->new_name;
        exec_thread(events, thread, event);
    }
}

/* Returns whether the record is an event as it stands. */
static bool follow(struct events *events, struct thread *thread, const struct record *record,
                   struct event *event)
{
    switch ((enum record_kind)record->kind) {
    case RECORD_CALL_ENTRY:
        enter_call(events, thread, record, *event);
        return false;
    case RECORD_CALL_EXIT:
        leave_call(events, thread, record, *event);
        return false;
    case RECORD_FAULT_ENTRY:
        thread->in_agents_fault = is_agents_fault(events, thread, record);
        return !thread->in_agents_fault;
    case RECORD_FAULT_EXIT:
        return !thread->in_agents_fault;
    case RECORD_VECTOR_ENTRY:
        event->texts[0] = vector_name(-record->words[0]);
        return true;
    case RECORD_SOFTIRQ_ENTRY:
    case RECORD_SOFTIRQ_EXIT:
    case RECORD_SOFTIRQ_RAISE:
        event->texts[0] = softirq_name(record->number);
        return true;
    case RECORD_SWITCH_OUT:
        leave_cpu(events, thread, record, *event);
        return false;
    case RECORD_SWITCH_IN:
        enter_cpu(events, thread, *event);
        return false;
    case RECORD_FORK:
        fork_thread(events, thread, record);
        return true;
    case RECORD_EXEC:
        take_exec(events, thread, record, *event);
        return false;
    case RECORD_EXIT:
        if (record->number || (events->is_from_perf && thread->process == thread))
            code_map_clear(&thread->process->map);
        thread->is_untraced = events->is_from_perf && snapshot_is_running_on((pid_t)record->tid);
        events->untraced_count += thread->is_untraced;
        return true;
    case RECORD_NEW_PROGRAM:
        begin_program(events, thread, *event);
        return false;
    case RECORD_MAPPING:
        add_mapping(events, thread, *event);
        return false;
    case RECORD_MAPPINGS_LOST:
        events->has_lost_mappings = true;
        VEC_EACH (each, &events->all_threads)
            code_map_clear(&(*each)->map);
        return false;
    case RECORD_LOSS:
        events->last_loss = record->time;
        packets_put_loss(&events->packets, event->cpu, record->time, record->words[0]);
        return false;
    default:
        return true;
    }
}

void events_take(void *context, int cpu, const struct record *record)
{
    struct events *events = context;
    size_t size;
    const char *text = record_extra(record, &size);
    struct event event = {
        cpu,
        record->time,
        record->pid,
        record->tid,
        record->kind,
        .words = record->words,
        .texts = {size ? text : NULL, size > RECORD_NAME_SIZE ? text + RECORD_NAME_SIZE : NULL}};

    if (events->all_threads.count >= events->next_sweep)
        sweep_threads(events, record->time);
    events->code.now = record->time;
    if (follow(events, thread_of(events, record), record, &event))
        packets_put(&events->packets, &event);
}

void events_free(struct events *events)
{
    VEC_EACH (thread, &events->all_threads)
        free_thread(*thread);
    VEC_FREE(&events->all_threads);
    map_free(&events->threads);
    code_free(&events->code);
    packets_free(&events->packets);
}
