/*
 * The format has processes and threads, and on a thread only slices that nest. So a thread's spans,
 * system calls and instants are on its own track, its states are on a second, made-up thread, and a
 * span that does not nest is an asynchronous slice of the process. What happens in no traced thread
 * is on a made-up process with a track for each CPU.
 */
#include "analyse/export.h"

#include <inttypes.h>

#include "analyse/describe.h"
#include "analyse/pieces.h"
#include "analyse/timeline.h"
#include "base/json.h"

enum {
    FLUSH_SIZE = 64 * 1024,
    FIRST_MADE_UP_ID = 1000000000, /* Linux has at most 4194304 */
    CPUS_PID = FIRST_MADE_UP_ID,
};

struct track {
    uint32_t pid;
    uint32_t tid;
    struct piece ids; /* as JSON; no text until the track is used */
};

struct thread_tracks {
    struct track own;
    struct track states;
    uint64_t entry_time;
    struct buf entry_args; /* of its latest system call */
};

struct shown_process {
    uint32_t pid; /* 0 until it is used */
    bool has_leader;
    bool is_named;
};

struct cpu_track {
    int32_t cpu;
    struct track track;
};

struct exporter {
    struct timeline timeline;
    struct describer *describer;
    FILE *stream;
    struct buf out;
    struct piece *instant_labels;        /* by class */
    VEC(struct thread_tracks) threads;   /* by index */
    VEC(struct shown_process) processes; /* by index */
    VEC(struct cpu_track *) cpus;
    struct map cpus_by_number;
    struct map taken_ids;
    uint32_t made_up_count;
    uint64_t link_count; /* flows and asynchronous slices */
    uint64_t last_flow_time;
    bool needs_comma;
    struct arena arena;
};

static uint32_t make_up_id(struct exporter *exporter)
{
    return FIRST_MADE_UP_ID + ++exporter->made_up_count;
}

/* A viewer would join all who had the same id, so only the first keeps it. */
static uint32_t claim_id(struct exporter *exporter, uint32_t id)
{
    if (id == 0 || id >= FIRST_MADE_UP_ID ||
        map_get(&exporter->taken_ids, (const char *)&id, sizeof id))
        return make_up_id(exporter);

    uint32_t *key = arena_alloc(&exporter->arena, sizeof *key);
    *key = id;
    *map_slot(&exporter->taken_ids, (const char *)key, sizeof *key) = key;
    return id;
}

static struct track make_track(struct exporter *exporter, uint32_t pid, uint32_t tid)
{
    AUTO_BUF text = {0};

    buf_printf(&text, "\n{\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ts\":", pid, tid);
    return (struct track){pid, tid, take_piece(&exporter->arena, &text)};
}

static struct thread_tracks *find_tracks(struct exporter *exporter, const struct thread *thread)
{
    const struct process *process = thread->process;

    while (exporter->threads.count <= thread->index)
        VEC_PUSH(&exporter->threads, (struct thread_tracks){0});
    while (exporter->processes.count <= process->index)
        VEC_PUSH(&exporter->processes, (struct shown_process){0});

    struct thread_tracks *tracks = &exporter->threads.items[thread->index];
    struct shown_process *shown = &exporter->processes.items[process->index];
    if (!tracks->own.ids.text) {
        bool is_leader = thread->tid == process->pid && !shown->has_leader;

        shown->pid = shown->pid ?: claim_id(exporter, process->pid);
        shown->has_leader |= is_leader;
        tracks->own = make_track(exporter, shown->pid,
                                 is_leader ? shown->pid : claim_id(exporter, thread->tid));
    }
    return tracks;
}

static const struct track *state_track(struct exporter *exporter, const struct thread *thread)
{
    struct thread_tracks *tracks = find_tracks(exporter, thread);

    if (!tracks->states.ids.text)
        tracks->states = make_track(exporter, tracks->own.pid, make_up_id(exporter));
    return &tracks->states;
}

static const struct track *cpu_track(struct exporter *exporter, int32_t cpu)
{
    struct cpu_track *found = map_get(&exporter->cpus_by_number, (const char *)&cpu, sizeof cpu);

    if (!found) {
        found = arena_alloc(&exporter->arena, sizeof *found);
        *found = (struct cpu_track){cpu, make_track(exporter, CPUS_PID, make_up_id(exporter))};
        *map_slot(&exporter->cpus_by_number, (const char *)&found->cpu, sizeof cpu) = found;
        VEC_PUSH(&exporter->cpus, found);
    }
    return &found->track;
}

static void put_microseconds(struct buf *out, char *at, uint64_t nanoseconds)
{
    /* The leading 1 keeps the zeros, and gives way to the point. */
    char *point = put_unsigned(at, nanoseconds / 1000);

    commit(out, put_unsigned(point, 1000 + nanoseconds % 1000));
    *point = '.';
}

static struct buf *start_event(struct exporter *exporter, const struct track *track, uint64_t time)
{
    struct buf *out = &exporter->out;

    if (out->length >= FLUSH_SIZE)
        drain(out, exporter->stream);
    if (exporter->needs_comma)
        commit(out, PUT_LITERAL(out, ","));
    exporter->needs_comma = true;
    put_microseconds(out, put_piece(out, track->ids.text, track->ids.length), time);
    return out;
}

static void put_names(struct buf *out, const char *category, const char *name)
{
    commit(out, PUT_LITERAL(out, ",\"cat\":\""));
    buf_puts(out, category);
    commit(out, PUT_LITERAL(out, "\",\"name\":"));
    json_put_string(out, name);
}

static struct buf *start_slice(struct exporter *exporter, const struct track *track, uint64_t start,
                               uint64_t end, const char *category, const char *name)
{
    struct buf *out = start_event(exporter, track, start);

    put_microseconds(out, PUT_LITERAL(out, ",\"ph\":\"X\",\"dur\":"), end - start);
    put_names(out, category, name);
    return out;
}

static void open_args(struct buf *out)
{
    commit(out, PUT_LITERAL(out, ",\"args\":{"));
}

/* Starts a member of an object that may be empty so far. */
static void put_key(struct buf *out, const char *key)
{
    buf_puts(out, out->data[out->length - 1] == '{' ? "\"" : ",\"");
    buf_puts(out, key);
    commit(out, PUT_LITERAL(out, "\":"));
}

static void put_number(struct buf *out, const char *key, int64_t number)
{
    put_key(out, key);
    commit(out, put_signed(PUT_LITERAL(out, ""), number));
}

static void put_text(struct buf *out, const char *key, const char *text)
{
    put_key(out, key);
    json_put_string(out, text);
}

static void close_args(struct buf *out)
{
    commit(out, PUT_LITERAL(out, "}}"));
}

static void take_interval(void *context, const struct timeline_interval *interval)
{
    struct exporter *exporter = context;

    if (!exporter->timeline.scope->has_switches)
        return;

    struct buf *out =
        start_slice(exporter, state_track(exporter, interval->thread), interval->start,
                    interval->end, "state", state_names[interval->state].label);
    open_args(out);
    if (interval->cpu != TRACE_NO_CPU)
        put_number(out, "cpu", interval->cpu);
    if (interval->detail)
        put_text(out, "in", interval->detail);
    close_args(out);
}

static void take_call(void *context, const struct timeline_call *call)
{
    struct exporter *exporter = context;
    struct thread_tracks *tracks = find_tracks(exporter, call->thread);
    struct buf *out =
        start_slice(exporter, &tracks->own, call->start, call->end, "syscall", call->name);

    open_args(out);
    if (tracks->entry_time == call->start)
        buf_append(out, buf_text(&tracks->entry_args), tracks->entry_args.length);
    buf_truncate(&tracks->entry_args, 0);
    if (call->has_result)
        put_number(out, "result", call->result);
    if (call_error_name(call->result))
        put_text(out, "error", call_error_name(call->result));
    close_args(out);
}

static void put_flow_end(struct exporter *exporter, const struct track *track, uint64_t time,
                         const char *name, const char *direction)
{
    struct buf *out = start_slice(exporter, track, time, time, "wakeup", name);

    buf_printf(out, ",\"bind_id\":\"0x%" PRIx64 "\",\"%s\":true}", exporter->link_count, direction);
}

static void take_wakeup(void *context, const struct timeline_wakeup *wakeup)
{
    struct exporter *exporter = context;

    exporter->link_count++;
    exporter->last_flow_time = wakeup->time;
    put_flow_end(exporter,
                 wakeup->waker && !wakeup->is_from_interrupt
                     ? &find_tracks(exporter, wakeup->waker)->own
                     : cpu_track(exporter, wakeup->cpu),
                 wakeup->time, "wakes", "flow_out");
    put_flow_end(exporter, &find_tracks(exporter, wakeup->woken)->own, wakeup->time, "is woken",
                 "flow_in");
}

static struct buf *start_async(struct exporter *exporter, const struct timeline_span *span,
                               char phase, uint64_t time)
{
    struct buf *out = start_event(exporter, &find_tracks(exporter, span->thread)->own, time);

    buf_printf(out, ",\"ph\":\"%c\",\"id2\":{\"local\":\"0x%" PRIx64 "\"}", phase,
               exporter->link_count);
    put_names(out, "span", span->pair->name);
    return out;
}

static void take_span(void *context, const struct timeline_span *span)
{
    struct exporter *exporter = context;

    exporter->link_count += !span->nests;

    struct buf *out = span->nests ? start_slice(exporter, &find_tracks(exporter, span->thread)->own,
                                                span->start, span->end, "span", span->pair->name)
                                  : start_async(exporter, span, 'b', span->start);
    open_args(out);
    if (!span->nests)
        put_number(out, "tid", span->thread->tid);
    if (!span->has_end)
        put_text(out, "end", "not recorded");
    for (size_t i = 0; span->split && i < STATE_COUNT; i++)
        if (span->split->in[i])
            put_number(out, state_names[i].key, (int64_t)span->split->in[i]);
    close_args(out);
    if (!span->nests)
        buf_putc(start_async(exporter, span, 'e', span->end), '}');
}

/* Whether slices say all that an event of a traced thread does. */
static bool is_in_slices(const struct scope *scope, enum kernel_event kind)
{
    switch (kind) {
    case KERNEL_SYSCALL_ENTRY:
    case KERNEL_SYSCALL_EXIT:
    case KERNEL_SWITCH_IN:
    case KERNEL_SWITCH_OUT:
        return true;
    case KERNEL_IRQ_ENTRY:
    case KERNEL_IRQ_EXIT:
    case KERNEL_SOFTIRQ_ENTRY:
    case KERNEL_SOFTIRQ_EXIT:
    case KERNEL_FAULT_EXIT:
        return scope->has_switches;
    default:
        return false;
    }
}

static struct piece label_instant(struct exporter *exporter, const struct trace_class *class)
{
    bool is_kernel = exporter->timeline.tasks->kinds[class->id] != NOT_A_KERNEL_EVENT;
    bool is_loss = class->id == TRACE_LOSS_CLASS;
    AUTO_BUF text = {0};

    buf_puts(&text, ",\"ph\":\"i\",\"s\":\"t\"");
    put_names(&text, is_loss ? "loss" : is_kernel ? "kernel" : "probe", class->name);
    open_args(&text);
    return take_piece(&exporter->arena, &text);
}

static void put_instant(struct exporter *exporter, const struct trace_event *event,
                        const struct track *track, const struct trace_value *values)
{
    const struct trace_class *class = event->class;
    struct piece *label = &exporter->instant_labels[class->id];
    struct buf *out = start_event(exporter, track, event->time);

    if (!label->text)
        *label = label_instant(exporter, class);
    commit(out, put_piece(out, label->text, label->length));
    describe_args(exporter->describer, out, class, values);

    /* The spaces keep these apart from the fields, which are identifiers. */
    const char *message = describe_message(exporter->describer, class, values);
    if (message)
        put_text(out, "as text", message);
    if (class->names_thread)
        describe_meanings(exporter->describer, out, class, values, ",\"in words\":{", "}");
    close_args(out);
}

static void take_event(void *context, const struct trace_event *event, const struct thread *thread)
{
    struct exporter *exporter = context;
    enum kernel_event kind = exporter->timeline.tasks->kinds[event->class->id];
    struct thread_tracks *tracks = thread ? find_tracks(exporter, thread) : NULL;
    struct trace_value values[TRACE_MAX_FIELDS];

    if (ferror(exporter->stream))
        timeline_end_at(&exporter->timeline, event->time);
    if (tracks && kind == KERNEL_SYSCALL_ENTRY) {
        trace_event_values(event, values);
        tracks->entry_time = event->time;
        buf_truncate(&tracks->entry_args, 0);
        describe_args(exporter->describer, &tracks->entry_args, event->class, values);
    } else if (kind == KERNEL_WAKEUP ? exporter->last_flow_time != event->time
                                     : !(tracks && is_in_slices(exporter->timeline.scope, kind))) {
        trace_event_values(event, values);
        put_instant(exporter, event, tracks ? &tracks->own : cpu_track(exporter, event->cpu),
                    values);
    }
}

static void name_track(struct exporter *exporter, const struct track *track, const char *what,
                       const char *name)
{
    struct buf *out = start_event(exporter, track, exporter->timeline.from);

    buf_printf(out, ",\"ph\":\"M\",\"name\":\"%s\"", what);
    open_args(out);
    put_text(out, "name", name);
    close_args(out);
}

/* A track whose id is made up has the true one in its name. */
static const char *name_with_id(struct exporter *exporter, const char *name, uint32_t id,
                                uint32_t shown_id)
{
    name = *name ? name : "-";
    return id == shown_id ? name : arena_printf(&exporter->arena, "%s %" PRIu32, name, id);
}

static void name_thread(struct exporter *exporter, const struct thread *thread)
{
    const struct thread_tracks *tracks = &exporter->threads.items[thread->index];
    const struct process *process = thread->process;
    struct shown_process *shown = &exporter->processes.items[process->index];

    if (!shown->is_named)
        name_track(exporter, &tracks->own, "process_name",
                   name_with_id(exporter, process->name, process->pid, shown->pid));
    shown->is_named = true;
    name_track(exporter, &tracks->own, "thread_name",
               name_with_id(exporter, thread->name, thread->tid, tracks->own.tid));
    if (tracks->states.ids.text)
        name_track(
            exporter, &tracks->states, "thread_name",
            arena_printf(&exporter->arena, "%s state",
                         name_with_id(exporter, thread->name, thread->tid, tracks->states.tid)));
}

static void name_tracks(struct exporter *exporter)
{
    for (size_t i = 0; i < exporter->threads.count; i++)
        if (exporter->threads.items[i].own.ids.text)
            name_thread(exporter, exporter->timeline.tasks->threads.items[i]);
    if (exporter->cpus.count)
        name_track(exporter, &exporter->cpus.items[0]->track, "process_name", "CPUs");
    VEC_EACH (each, &exporter->cpus) {
        int32_t cpu = (*each)->cpu;

        name_track(exporter, &(*each)->track, "thread_name",
                   cpu == TRACE_NO_CPU ? "any CPU"
                                       : arena_printf(&exporter->arena, "CPU %" PRId32, cpu));
    }
}

static void put_facts(struct exporter *exporter, const struct selection *selection)
{
    struct json json = {.out = &exporter->out};
    string_list warnings = {0};

    selection_list_warnings(selection, &warnings, &exporter->arena);
    json_open(&json, NULL, '{');
    json_number(&json, "start", trace_reader_start(selection->reader));
    json_number(&json, "lost", selection->lost);
    json_strings(&json, "warnings", &warnings);
    json_open(&json, "properties", '{');
    VEC_EACH (property, &selection->schema->properties)
        json_string(&json, property->name, property->value);
    json_close(&json, '}');
    json_close(&json, '}');
    VEC_FREE(&warnings);
}

static void exporter_free(struct exporter *exporter)
{
    VEC_EACH (tracks, &exporter->threads)
        buf_free(&tracks->entry_args);
    VEC_FREE(&exporter->threads);
    VEC_FREE(&exporter->processes);
    VEC_FREE(&exporter->cpus);
    map_free(&exporter->cpus_by_number);
    map_free(&exporter->taken_ids);
    free(exporter->instant_labels);
    buf_free(&exporter->out);
    describer_free(exporter->describer);
    timeline_free(&exporter->timeline);
    arena_free(&exporter->arena);
}

bool export_trace(struct selection *selection, const pair_requests *requests, FILE *stream,
                  struct error *error)
{
    __attribute__((cleanup(exporter_free))) struct exporter exporter = {
        .describer = describer_new(selection->schema),
        .stream = stream,
        .last_flow_time = UINT64_MAX,
        .instant_labels = xcalloc(selection->schema->classes.count, sizeof(struct piece)),
    };
    const struct timeline_observer observer = {&exporter, take_event,  take_interval,
                                               take_call, take_wakeup, take_span};

    buf_puts(&exporter.out, "{\"traceEvents\":[");
    if (!timeline_run(&exporter.timeline, selection, requests, &observer, error))
        return false;
    name_tracks(&exporter);
    buf_puts(&exporter.out, "\n],\"otherData\":");
    put_facts(&exporter, selection);
    buf_puts(&exporter.out, "}\n");
    drain(&exporter.out, stream);
    return true;
}
