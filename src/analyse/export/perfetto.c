/*
 * The format knows only processes and threads, and the slices on a thread's track must nest. So:
 *
 * - a thread's spans, system calls and instants go on the thread's own track;
 * - its states go on a second track, which poses as another thread;
 * - a span that does not nest becomes an asynchronous slice of the process;
 * - events outside any traced thread go to a made-up process, which has a track for each CPU.
 */
#include "analyse/export/perfetto.h"

#include <inttypes.h>

#include "analyse/export/perfetto-tracks.h"
#include "analyse/timeline/span-probes.h"
#include "analyse/timeline/timeline.h"
#include "base/json.h"
#include "trace/category.h"
#include "trace/text/describe.h"
#include "trace/text/drain.h"
#include "trace/text/meanings.h"
#include "trace/text/numbers.h"

/* Perfetto would show a larger number as negative. */
#define LARGEST_NUMBER INT64_MAX

/* A thread's latest entry to a system call, kept until the call ends and its slice is written. */
struct call_entry {
    uint64_t time;
    struct buf args;
};

struct exporter {
    struct timeline timeline;
    struct describer *describer;
    FILE *stream;
    struct buf out;
    struct buf span_name;
    struct tracks tracks;
    VEC(struct call_entry) entries; /* by the thread's index */
    uint64_t link_count;            /* gives each wake-up arrow and asynchronous slice its id */
    uint64_t last_flow_time;
    bool needs_comma;
    struct arena arena;
};

static struct call_entry *entry_of(struct exporter *exporter, const struct recorded_thread *thread)
{
    while (exporter->entries.count <= thread->index)
        VEC_PUSH(&exporter->entries, (struct call_entry){0});
    return &exporter->entries.items[thread->index];
}

static void put_microseconds(struct buf *out, uint64_t nanoseconds)
{
    buf_put_fixed_point(out, nanoseconds, 3);
}

static struct buf *start_event(struct exporter *exporter, const struct track *track, uint64_t time)
{
    struct buf *out = &exporter->out;

    buf_drain_if_full(out, exporter->stream);
    if (exporter->needs_comma)
        buf_putc(out, ',');
    exporter->needs_comma = true;
    buf_puts(out, "\n{\"pid\":");
    buf_put_unsigned(out, track->pid);
    buf_puts(out, ",\"tid\":");
    buf_put_unsigned(out, track->tid);
    buf_puts(out, ",\"ts\":");
    put_microseconds(out, time);
    return out;
}

static void put_names(struct buf *out, const char *category, const char *name)
{
    buf_puts(out, ",\"cat\":\"");
    buf_puts(out, category);
    buf_puts(out, "\",\"name\":");
    json_put_string(out, name);
}

static struct buf *start_slice(struct exporter *exporter, const struct track *track, uint64_t start,
                               uint64_t end, const char *category, const char *name)
{
    struct buf *out = start_event(exporter, track, start);

    buf_puts(out, ",\"ph\":\"X\",\"dur\":");
    put_microseconds(out, end - start);
    put_names(out, category, name);
    return out;
}

static void open_args(struct buf *out)
{
    buf_puts(out, ",\"args\":{");
}

/* Starts a member of the open object, with a comma unless it is the first. */
static void put_key(struct buf *out, const char *key)
{
    buf_puts(out, out->data[out->length - 1] == '{' ? "\"" : ",\"");
    buf_puts(out, key);
    buf_puts(out, "\":");
}

static void put_number(struct buf *out, const char *key, int64_t number)
{
    put_key(out, key);
    buf_put_signed(out, number);
}

static void put_text(struct buf *out, const char *key, const char *text)
{
    put_key(out, key);
    json_put_string(out, text);
}

static void close_args(struct buf *out)
{
    buf_puts(out, "}}");
}

static void take_interval(void *context, const struct timeline_interval *interval)
{
    struct exporter *exporter = context;

    if (!exporter->timeline.scope->has_switches)
        return;

    struct buf *out =
        start_slice(exporter, track_of_states(&exporter->tracks, interval->thread), interval->start,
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
    struct call_entry *entry = entry_of(exporter, call->thread);
    struct buf *out = start_slice(exporter, track_of_thread(&exporter->tracks, call->thread),
                                  call->start, call->end, "syscall", call->name);

    open_args(out);
    if (entry->time == call->start)
        buf_append(out, buf_text(&entry->args), entry->args.length);
    buf_truncate(&entry->args, 0);
    if (call->has_result)
        put_number(out, "result", call->result);
    if (syscall_error_name(call->result))
        put_text(out, "error", syscall_error_name(call->result));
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
                     ? track_of_thread(&exporter->tracks, wakeup->waker)
                     : track_of_cpu(&exporter->tracks, wakeup->cpu),
                 wakeup->time, "wakes", "flow_out");
    put_flow_end(exporter, track_of_thread(&exporter->tracks, wakeup->woken), wakeup->time,
                 "is woken", "flow_in");
}

static struct buf *start_async(struct exporter *exporter, const struct timeline_span *span,
                               const char *name, char phase, uint64_t time)
{
    struct buf *out = start_event(exporter, track_of_thread(&exporter->tracks, span->thread), time);

    buf_printf(out, ",\"ph\":\"%c\",\"id2\":{\"local\":\"0x%" PRIx64 "\"}", phase,
               exporter->link_count);
    put_names(out, "span", name);
    return out;
}

static void put_span_probe(struct buf *out, const char *key, const struct span_probe *probe)
{
    if (!probe->role || probe->role->class->field_count == 0)
        return;
    put_key(out, key);
    buf_putc(out, '{');
    span_probe_put_members(out, probe, LARGEST_NUMBER);
    buf_putc(out, '}');
}

static void take_span(void *context, const struct timeline_span *span)
{
    struct exporter *exporter = context;
    const char *name = span_name(&exporter->span_name, span);
    struct buf *out;

    if (span->nests) {
        out = start_slice(exporter, track_of_thread(&exporter->tracks, span->thread), span->start,
                          span->end, "span", name);
    } else {
        exporter->link_count++;
        out = start_async(exporter, span, name, 'b', span->start);
    }
    open_args(out);
    if (!span->nests)
        put_number(out, "tid", span->thread->tid);
    if (span->end_thread != span->thread)
        put_number(out, "end_tid", span->end_thread->tid);
    put_span_probe(out, "began", &span->first);
    put_span_probe(out, "ended", &span->last);
    if (!span->has_end)
        put_text(out, "end", span->is_aborted ? "aborted" : "not recorded");
    for (size_t i = 0; span->split && i < STATE_COUNT; i++)
        if (span->split->in[i])
            put_number(out, state_names[i].key, (int64_t)span->split->in[i]);
    close_args(out);
    if (!span->nests)
        buf_putc(start_async(exporter, span, name, 'e', span->end), '}');
}

/* Whether the slices of a thread's calls and states already show this kind of event. */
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

static void put_instant(struct exporter *exporter, const struct trace_event *event,
                        const struct track *track)
{
    const struct trace_class *class = event->class;
    enum kernel_event kind = exporter->timeline.tasks->kinds[class->id];
    struct buf *out = start_event(exporter, track, event->time);
    struct trace_value values[TRACE_MAX_FIELDS];

    trace_event_values(event, values);
    buf_puts(out, ",\"ph\":\"i\",\"s\":\"t\"");
    put_names(out, event_category_names[event_category_of(class, kind)], class->name);
    open_args(out);
    describe_args(out, class, values, LARGEST_NUMBER);

    /* These two keys have spaces, so that they cannot clash with a field's name. */
    const char *message = describe_message(exporter->describer, class, values);
    if (message)
        put_text(out, "as text", message);
    describe_meanings(exporter->describer, out, "in words", class, values);
    close_args(out);
}

static void keep_call_entry(struct call_entry *entry, const struct trace_event *event)
{
    struct trace_value values[TRACE_MAX_FIELDS];

    trace_event_values(event, values);
    entry->time = event->time;
    buf_truncate(&entry->args, 0);
    describe_args(&entry->args, event->class, values, LARGEST_NUMBER);
}

static void take_event(void *context, const struct trace_event *event,
                       const struct recorded_thread *thread)
{
    struct exporter *exporter = context;
    enum kernel_event kind = exporter->timeline.tasks->kinds[event->class->id];
    const struct track *own = thread ? track_of_thread(&exporter->tracks, thread) : NULL;
    bool is_drawn_as_arrow = kind == KERNEL_WAKEUP && exporter->last_flow_time == event->time;
    bool is_drawn_as_slice = thread && is_in_slices(exporter->timeline.scope, kind);

    if (ferror(exporter->stream))
        timeline_end_at(&exporter->timeline, event->time);
    if (thread && kind == KERNEL_SYSCALL_ENTRY)
        keep_call_entry(entry_of(exporter, thread), event);
    if (!is_drawn_as_arrow && !is_drawn_as_slice)
        put_instant(exporter, event, own ? own : track_of_cpu(&exporter->tracks, event->cpu));
}

static void name_track(void *context, const struct track *track, const char *what, const char *name)
{
    struct exporter *exporter = context;
    struct buf *out = start_event(exporter, track, exporter->timeline.window.from);

    buf_printf(out, ",\"ph\":\"M\",\"name\":\"%s\"", what);
    open_args(out);
    put_text(out, "name", name);
    close_args(out);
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
    VEC_EACH (entry, &exporter->entries)
        buf_free(&entry->args);
    VEC_FREE(&exporter->entries);
    tracks_free(&exporter->tracks);
    buf_free(&exporter->out);
    buf_free(&exporter->span_name);
    describer_free(exporter->describer);
    timeline_free(&exporter->timeline);
    arena_free(&exporter->arena);
}

bool export_perfetto(struct selection *selection, const struct span_options *options, FILE *stream,
                     struct error *error)
{
    __attribute__((cleanup(exporter_free))) struct exporter exporter = {
        .describer = describer_new(selection->schema),
        .stream = stream,
        .last_flow_time = UINT64_MAX,
    };
    const struct timeline_observer observer = {
        .context = &exporter,
        .event = take_event,
        .interval = take_interval,
        .call = take_call,
        .wakeup = take_wakeup,
        .span = take_span,
    };

    buf_puts(&exporter.out, "{\"traceEvents\":[");
    if (!timeline_run(&exporter.timeline, selection, options, &observer, error))
        return false;
    tracks_name_each(&exporter.tracks, &selection->tasks, name_track, &exporter);
    buf_puts(&exporter.out, "\n],\"otherData\":");
    put_facts(&exporter, selection);
    buf_puts(&exporter.out, "}\n");
    buf_drain(&exporter.out, stream);
    return true;
}
