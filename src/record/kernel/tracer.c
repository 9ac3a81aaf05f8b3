#include "record/kernel/tracer.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "record/kernel/events.h"
#include "record/kernel/perf.h"
#include "record/kernel/programs.h"
#include "record/kernel/snapshot.h"

/* Times are in nanoseconds. */
enum {
    LEAST_PAUSE = 1000 * 1000,
    BUSY_PAUSE = 5 * LEAST_PAUSE,
    CALM_PAUSE = 17 * LEAST_PAUSE,
    CALM_GAP = 10 * 1000, /* between events, on average */
    MAX_ATTACH_TRIES = 4,
};

static const struct rule missing_events = {"missing-kernel-events", SEVERITY_NOTE,
                                           "Some kernel events were not to be had", NULL};
static const struct rule untraced_process = {"untraced-process", SEVERITY_WARNING,
                                             "A process was not watched, or not to its end",
                                             "root can record it"};

struct tracer {
    struct kernel_options options;
    const pid_list *pids;
    struct programs *programs; /* either may be NULL */
    struct perf *perf;
    struct queues queues;
    struct queue *snapshots;
    struct clock_bridge bridge;
    struct events events;
    struct buf missing;
};

PRINTF_LIKE(2) static void note_missing(struct tracer *tracer, const char *format, ...)
{
    va_list arguments;

    buf_puts(&tracer->missing, tracer->missing.length ? "; " : "");
    va_start(arguments, format);
    buf_vprintf(&tracer->missing, format, arguments);
    va_end(arguments);
}

static void note_missing_groups(struct tracer *tracer, unsigned wanted, const char *reason)
{
    AUTO_BUF names = {0};

    groups_put(&names, wanted & ~tracer->events.groups, ", ");
    if (names.length)
        note_missing(tracer, "not recorded: %s (%s)", names.data, reason);
}

/* A thread that starts before its creator is watched inherits nothing, so then we try again. */
static bool attach_perf(struct tracer *tracer, unsigned groups)
{
    pid_list threads = {0}, after = {0};
    bool is_whole = false;

    for (int i = 0; i < MAX_ATTACH_TRIES && !is_whole; i++) {
        threads.count = after.count = 0;
        perf_free(tracer->perf);
        snapshot_list(tracer->pids, &threads);
        errno = ESRCH;
        tracer->perf =
            threads.count ? perf_open(&tracer->options, groups, &threads, &tracer->queues) : NULL;
        if (!tracer->perf || !groups)
            break;
        snapshot_list(tracer->pids, &after);
        is_whole = after.count == threads.count &&
                   !memcmp(after.items, threads.items, after.count * sizeof(pid_t));
    }
    if (tracer->perf && groups && !is_whole)
        note_missing(tracer, "threads that started while sdtkit attached may be absent");
    VEC_FREE(&threads);
    VEC_FREE(&after);
    return tracer->perf;
}

static bool open_perf(struct tracer *tracer, unsigned groups)
{
    if (tracer->pids->count)
        return attach_perf(tracer, groups);
    tracer->perf = perf_open(&tracer->options, groups, &(pid_list){0}, &tracer->queues);
    return tracer->perf;
}

static void use_bpf(struct tracer *tracer, unsigned wanted)
{
    const char *lacking = programs_lacking(tracer->programs);

    tracer->events.groups = programs_groups(tracer->programs);
    note_missing_groups(tracer, wanted, "not possible with this kernel and processor");
    if (*lacking)
        note_missing(tracer, "this kernel lacks %s", lacking);
    if (tracer->events.groups & (GROUP_SYSCALLS | GROUP_FAULTS) && !open_perf(tracer, 0))
        note_missing(tracer, "callers in short-lived processes may lack names (perf: %s)",
                     strerror(errno));
}

static bool use_perf(struct tracer *tracer, unsigned wanted, const char *reason,
                     struct error *error)
{
    if (tracer->options.watches_all)
        return error_set(error, NULL, "cannot record the whole system: %s", reason);
    tracer->events.groups = wanted & PERF_GROUPS;
    tracer->events.is_from_perf = true;
    if (!open_perf(tracer, tracer->events.groups)) {
        error_set(error, NULL, "cannot record kernel events: %s, and perf_event_open says: %s",
                  reason, strerror(errno));
        return error_hint(error, "run as root, or set kernel.perf_event_paranoid to 2 or less");
    }
    note_missing_groups(tracer, wanted, reason);
    note_missing(tracer, "perf gives no %s%sexit statuses",
                 wanted & GROUP_SCHED ? "wake-ups, reasons for waits, " : "",
                 wanted & GROUP_FAULTS ? "traps, faults in kernel code, " : "");
    return true;
}

struct tracer *tracer_open(const struct kernel_options *options, const pid_list *pids,
                           struct error *error)
{
    static const pid_list none;
    struct tracer *tracer = xcalloc(1, sizeof *tracer);
    struct code_index *code = &tracer->events.code;
    AUTO_ERROR refusal = {0};

    tracer->options = *options;
    tracer->pids = options->watches_all ? &none : pids;
    if (!syscalls_are_known())
        tracer->options.groups &= ~(GROUP_SYSCALLS | GROUP_FAULTS);
    code->caller = options->caller;
    code->files.reads_frames = caller_needs_stack(&options->caller);
    if (!code->files.reads_frames || frames_load_library(error)) {
        tracer->programs = programs_open(&tracer->options, tracer->pids, &tracer->queues, &refusal);
        if (tracer->programs)
            use_bpf(tracer, options->groups);
        if (tracer->programs || use_perf(tracer, options->groups, refusal.message, error))
            return tracer;
    }
    tracer_free(tracer);
    return NULL;
}

bool tracer_has_exit_statuses(const struct tracer *tracer)
{
    return !tracer->events.is_from_perf;
}

const char *tracer_source(const struct tracer *tracer)
{
    return tracer->events.is_from_perf ? "perf" : "bpf";
}

static void describe(const struct tracer *tracer, struct trace_writer *writer)
{
    AUTO_FREE char *cpus = xasprintf("%ld", sysconf(_SC_NPROCESSORS_ONLN));
    AUTO_BUF groups = {0};
    struct utsname system;

    groups_put(&groups, tracer->events.groups, ",");
    trace_writer_set_property(writer, "kernel_groups", buf_text(&groups));
    trace_writer_set_property(writer, "kernel_scope", tracer->options.watches_all ? "all" : "tree");
    trace_writer_set_property(writer, "kernel_source", tracer_source(tracer));
    if (tracer->missing.length)
        trace_writer_set_property(writer, "kernel_missing", tracer->missing.data);
    if (uname(&system) == 0)
        trace_writer_set_property(writer, "kernel_release", system.release);
    trace_writer_set_property(writer, "cpus", cpus);
}

static void set_recording(const struct tracer *tracer, bool is_recording)
{
    if (tracer->perf)
        perf_set_recording(tracer->perf, is_recording);
    if (tracer->programs)
        programs_set_recording(tracer->programs, is_recording);
}

/* Returns the time before which the queues are complete. */
static uint64_t fill_queues(struct tracer *tracer, bool is_last)
{
    uint64_t now = clock_bridge_extend(&tracer->bridge);

    if (tracer->perf)
        perf_drain(tracer->perf, is_last);
    return tracer->programs ? programs_drain(tracer->programs, now, is_last) : now;
}

void tracer_start(struct tracer *tracer, struct output *output, const char *command,
                  int agent_segment)
{
    struct events *events = &tracer->events;
    pid_list threads = {0};

    events->packets.output = output;
    events->packets.bridge = &tracer->bridge;
    events->code.agent_segment = agent_segment;
    tracer->snapshots = queues_add(&tracer->queues, 0);
    describe(tracer, output->writer);

    uint64_t start = clock_bridge_start(&tracer->bridge, output->clock);
    set_recording(tracer, true);
    if (!tracer->pids->count && !tracer->options.watches_all) {
        events->command = command;
        return;
    }
    snapshot_list(tracer->pids, &threads);
    fill_queues(tracer, false);
    snapshot_take(&threads, start, &tracer->queues, tracer->snapshots);
    VEC_FREE(&threads);
}

void tracer_take_snapshot(struct tracer *tracer)
{
    bool has_command = !tracer->pids->count && !tracer->options.watches_all;
    pid_list self = {&(pid_t){getpid()}, 1, 1}, threads = {0};

    snapshot_list(has_command ? &self : tracer->pids, &threads);
    snapshot_take(&threads, clock_bridge_now(&tracer->bridge), &tracer->queues, tracer->snapshots);
    VEC_FREE(&threads);
}

uint64_t tracer_drain(struct tracer *tracer)
{
    uint64_t age = clock_bridge_age(&tracer->bridge), before = tracer_event_count(tracer);

    if (age < LEAST_PAUSE)
        return BUSY_PAUSE;
    queues_merge(&tracer->queues, fill_queues(tracer, false), events_take, &tracer->events);
    if (tracer->events.code.files.reads_frames)
        return LEAST_PAUSE;

    /*
     * Waking costs a busy machine more than a few events do, and the usual ring outlasts a burst.
     */
    bool is_calm = (tracer_event_count(tracer) - before) * CALM_GAP < age;
    return is_calm && tracer->programs && programs_have_room(tracer->programs) ? CALM_PAUSE
                                                                               : BUSY_PAUSE;
}

void tracer_flush(struct tracer *tracer)
{
    packets_flush(&tracer->events.packets);
}

void tracer_detach(struct tracer *tracer)
{
    programs_free(tracer->programs);
    perf_free(tracer->perf);
    tracer->programs = NULL;
    tracer->perf = NULL;
}

void tracer_end(struct tracer *tracer)
{
    struct output *output = tracer->events.packets.output;

    set_recording(tracer, false);
    output->end_ticks = clock_ticks(output->clock);
}

void tracer_stop(struct tracer *tracer, struct findings *findings)
{
    const struct output *output = tracer->events.packets.output;
    uint64_t skipped = tracer->programs ? programs_skipped(tracer->programs) : 0;

    fill_queues(tracer, true);
    queues_merge(&tracer->queues, UINT64_MAX, events_take, &tracer->events);
    tracer_flush(tracer);
    if (skipped)
        note_missing(tracer, "the kernel skipped %" PRIu64 " nested event%s, of any process",
                     skipped, text_plural(skipped));
    if (tracer->events.has_lost_mappings)
        note_missing(tracer, "the record of where code lies has gaps, so callers may lack names "
                             "and the agent's system calls may count as the program's");
    if (tracer->events.has_calls && !tracer->events.has_callers)
        note_missing(tracer, "no system call had the frame that --caller or --caller-in asks for");
    describe(tracer, output->writer);
    if (tracer->missing.length)
        findings_add(findings, &missing_events, NULL, NULL, "%s", tracer->missing.data);
    if (tracer->events.untraced_count)
        findings_add(findings, &untraced_process, NULL, NULL,
                     "the kernel's events of %zu set-user-ID program%s end at the exec",
                     tracer->events.untraced_count, text_plural(tracer->events.untraced_count));
}

uint64_t tracer_event_count(const struct tracer *tracer)
{
    return tracer->events.packets.count;
}

uint64_t tracer_lost_count(const struct tracer *tracer)
{
    return tracer->events.packets.lost;
}

void tracer_free(struct tracer *tracer)
{
    if (!tracer)
        return;
    tracer_detach(tracer);
    events_free(&tracer->events);
    queues_free(&tracer->queues);
    buf_free(&tracer->missing);
    free(tracer);
}
