#include "analyse/export/dump.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/printable.h"
#include "trace/text/describe.h"
#include "trace/text/drain.h"
#include "trace/text/numbers.h"

struct dump {
    enum dump_clock clock;
    uint64_t start; /* of the trace, in nanoseconds since 1970 */
    struct describer *describer;
    struct buf out;
};

static uint64_t time_on_clock(const struct dump *dump, const struct trace_event *event)
{
    switch (dump->clock) {
    case DUMP_WALL:
        return dump->start + event->time;
    case DUMP_TICKS:
        return event->ticks;
    default:
        return event->time;
    }
}

static void put_text_time(struct buf *out, enum dump_clock clock, uint64_t time)
{
    switch (clock) {
    case DUMP_WALL:
        buf_put_utc(out, time / NANOSECONDS_PER_SECOND);
        buf_printf(out, ".%09" PRIu64 "Z", time % NANOSECONDS_PER_SECOND);
        break;
    case DUMP_TICKS:
        buf_put_unsigned(out, time);
        break;
    default:
        buf_put_fixed_point(out, time, 9);
    }
}

/* Appends "name pid/tid [cpu]". */
static void put_text_origin(struct buf *out, const struct trace_event *event)
{
    bool has_cpu = event->cpu != TRACE_NO_CPU;

    buf_put_printable(out, *event->process ? event->process : "-");
    buf_putc(out, ' ');
    if (has_cpu && event->tid == KERNEL_HIDDEN_THREAD) {
        buf_puts(out, "?/?");
    } else {
        buf_put_unsigned(out, event->pid);
        buf_putc(out, '/');
        buf_put_unsigned(out, event->tid);
    }
    if (has_cpu) {
        buf_puts(out, " [");
        buf_put_signed(out, event->cpu);
        buf_putc(out, ']');
    }
}

static void put_text_line(struct dump *dump, const struct trace_event *event,
                          const struct trace_value *values)
{
    struct buf *out = &dump->out;

    put_text_time(out, dump->clock, time_on_clock(dump, event));
    buf_putc(out, ' ');
    put_text_origin(out, event);
    buf_putc(out, ' ');
    buf_put_printable(out, event->class->name);

    size_t end_of_name = out->length;
    buf_putc(out, '(');
    if (describe_event(dump->describer, out, event->class, values))
        buf_putc(out, ')');
    else
        buf_truncate(out, end_of_name);
    buf_putc(out, '\n');
}

static void put_json_origin(struct buf *out, const struct trace_event *event)
{
    buf_puts(out, ",\"pid\":");
    buf_put_unsigned(out, event->pid);
    buf_puts(out, ",\"tid\":");
    buf_put_unsigned(out, event->tid);
    if (event->cpu != TRACE_NO_CPU) {
        buf_puts(out, ",\"cpu\":");
        buf_put_signed(out, event->cpu);
    }
    buf_puts(out, ",\"process\":");
    json_put_string(out, event->process);
}

/* Lists the names of the strings that were cut short, if there are any. */
static void put_json_cut_strings(struct buf *out, const struct trace_class *class,
                                 const struct trace_value *values)
{
    bool is_open = false;

    for (size_t i = 0; i < class->field_count; i++) {
        if (values[i].state != TRACE_STRING_CUT)
            continue;
        buf_puts(out, is_open ? "," : ",\"cut\":[");
        json_put_string(out, class->fields[i].name);
        is_open = true;
    }
    if (is_open)
        buf_putc(out, ']');
}

static void put_json_line(struct dump *dump, const struct trace_event *event,
                          const struct trace_value *values)
{
    const struct trace_class *class = event->class;
    const char *message = describe_message(dump->describer, class, values);
    struct buf *out = &dump->out;

    buf_puts(out, "{\"time\":");
    buf_put_unsigned(out, time_on_clock(dump, event));
    put_json_origin(out, event);
    if (message) {
        buf_puts(out, ",\"message\":");
        json_put_string(out, message);
    }
    buf_puts(out, ",\"event\":");
    json_put_string(out, class->name);
    if (class->format) {
        buf_puts(out, ",\"format\":");
        json_put_string(out, class->format);
    }
    buf_puts(out, ",\"args\":{");
    describe_args(out, class, values, UINT64_MAX);
    buf_putc(out, '}');
    put_json_cut_strings(out, class, values);
    describe_meanings(dump->describer, out, "meanings", class, values);
    buf_puts(out, "}\n");
}

void dump_events(struct selection *selection, const struct dump_options *options, FILE *stream)
{
    struct dump dump = {
        .clock = options->clock,
        .start = trace_reader_start(selection->reader),
        .describer = describer_new(selection->schema),
    };
    struct trace_value values[TRACE_MAX_FIELDS];
    struct trace_event event;

    while (selection_next(selection, &event)) {
        if (!selection->has_class[event.class->id])
            continue;
        trace_event_values(&event, values);
        if (options->as_json)
            put_json_line(&dump, &event, values);
        else
            put_text_line(&dump, &event, values);
        if (!buf_drain_if_full(&dump.out, stream))
            break;
    }
    buf_drain(&dump.out, stream);
    buf_free(&dump.out);
    describer_free(dump.describer);
}
