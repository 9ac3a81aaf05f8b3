/* All of a line but its numbers and strings is made once, for each class and each thread. */
#include "analyse/export/dump.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/printable.h"
#include "trace/text/describe.h"
#include "trace/text/pieces.h"

enum {
    FLUSH_SIZE = 64 * 1024,
    THREAD_CACHE_SIZE = 1024,
    CPU_STRIDE = 61, /* a thread that moves keeps its label on each CPU */
};

struct thread_label {
    struct trace_origin origin;
    struct buf text; /* empty in an unused slot */
};

struct dump {
    struct dump_options options;
    struct buf out;
    struct describer *describer;
    struct piece *class_labels; /* by class */
    struct thread_label threads[THREAD_CACHE_SIZE];
    uint64_t start;
    uint64_t second;
    struct buf second_label; /* what comes before the nanoseconds */
    struct arena arena;
};

static void pad_for_chunks(struct buf *text)
{
    memset(buf_reserve(text, CHUNK_SIZE), 0, CHUNK_SIZE);
}

static struct piece label_class(struct dump *dump, const struct trace_class *class)
{
    AUTO_BUF text = {0};

    if (!dump->options.as_json) {
        buf_put_printable(&text, class->name);
        buf_putc(&text, '(');
        return take_piece(&dump->arena, &text);
    }
    buf_puts(&text, "\"event\":");
    json_put_string(&text, class->name);
    if (class->format) {
        buf_puts(&text, ",\"format\":");
        json_put_string(&text, class->format);
    }
    buf_puts(&text, ",\"args\":{");
    return take_piece(&dump->arena, &text);
}

static void label_thread(struct thread_label *label, const struct trace_event *event, bool as_json)
{
    struct buf *text = &label->text;

    label->origin = (struct trace_origin){event->pid, event->tid, event->cpu, ""};
    memcpy(label->origin.name, event->process, TRACE_NAME_SIZE);
    buf_truncate(text, 0);
    if (as_json) {
        buf_printf(text, ",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",", event->pid, event->tid);
        if (event->cpu != TRACE_NO_CPU)
            buf_printf(text, "\"cpu\":%" PRId32 ",", event->cpu);
        buf_puts(text, "\"process\":");
        json_put_string(text, event->process);
        buf_putc(text, ',');
    } else {
        buf_putc(text, ' ');
        buf_put_printable(text, *event->process ? event->process : "-");
        if (event->tid == KERNEL_HIDDEN_THREAD && event->cpu != TRACE_NO_CPU)
            buf_puts(text, " ?/? ");
        else
            buf_printf(text, " %" PRIu32 "/%" PRIu32 " ", event->pid, event->tid);
        if (event->cpu != TRACE_NO_CPU)
            buf_printf(text, "[%" PRId32 "] ", event->cpu);
    }
    pad_for_chunks(text);
}

static void put_thread(struct dump *dump, const struct trace_event *event)
{
    struct thread_label *label =
        &dump->threads[(event->tid + (uint32_t)event->cpu * CPU_STRIDE) % THREAD_CACHE_SIZE];

    if (!label->text.length || label->origin.tid != event->tid || label->origin.pid != event->pid ||
        label->origin.cpu != event->cpu ||
        memcmp(label->origin.name, event->process, TRACE_NAME_SIZE) != 0)
        label_thread(label, event, dump->options.as_json);
    commit(&dump->out, put_piece(&dump->out, label->text.data, label->text.length));
}

static void label_second(struct dump *dump, uint64_t second)
{
    struct buf *label = &dump->second_label;

    dump->second = second;
    buf_truncate(label, 0);
    if (dump->options.clock == DUMP_WALL)
        buf_put_utc(label, second);
    else
        buf_printf(label, "%" PRIu64, second);
    buf_putc(label, '.');
    pad_for_chunks(label);
}

static void put_time(struct dump *dump, const struct trace_event *event)
{
    static const char json_start[CHUNK_SIZE] = "{\"time\":";
    struct buf *out = &dump->out;
    enum dump_clock clock = dump->options.clock;
    uint64_t time = clock == DUMP_TICKS ? event->ticks : dump->start + event->time;

    if (dump->options.as_json || clock == DUMP_TICKS) {
        char *at = put_piece(out, json_start, dump->options.as_json ? strlen(json_start) : 0);

        commit(out, put_unsigned(at, time));
        return;
    }
    if (time / NANOSECONDS_PER_SECOND != dump->second)
        label_second(dump, time / NANOSECONDS_PER_SECOND);

    char *at = put_piece(out, dump->second_label.data, dump->second_label.length);
    at = put_nanoseconds(at, time % NANOSECONDS_PER_SECOND);
    *at = 'Z';
    commit(out, at + (clock == DUMP_WALL));
}

static void put_class(struct dump *dump, const struct trace_class *class)
{
    struct piece *label = &dump->class_labels[class->id];

    if (!label->text)
        *label = label_class(dump, class);
    commit(&dump->out, put_piece(&dump->out, label->text, label->length));
}

static void put_cut_strings(struct buf *out, const struct trace_class *class,
                            const struct trace_value *values)
{
    size_t cut_count = 0;

    for (size_t i = 0; i < class->field_count; i++)
        if (values[i].state == TRACE_STRING_CUT)
            buf_printf(out, "%s\"%s\"", cut_count++ ? "," : ",\"cut\":[", class->fields[i].name);
    if (cut_count)
        buf_putc(out, ']');
}

static void put_json_fields(struct dump *dump, const struct trace_event *event)
{
    const struct trace_class *class = event->class;
    struct buf *out = &dump->out;
    struct trace_value values[TRACE_MAX_FIELDS];

    trace_event_values(event, values);

    const char *message = describe_message(dump->describer, class, values);
    if (message) {
        buf_puts(out, "\"message\":");
        json_put_string(out, message);
        buf_putc(out, ',');
    }
    put_class(dump, class);
    describe_args(dump->describer, out, class, values);
    commit(out, PUT_LITERAL(out, "}"));
    if (class->has_strings)
        put_cut_strings(out, class, values);
    if (class->names_thread)
        describe_meanings(dump->describer, out, class, values, ",\"meanings\":{", "}");
    commit(out, PUT_LITERAL(out, "}\n"));
}

static void put_event(struct dump *dump, const struct trace_event *event)
{
    struct buf *out = &dump->out;

    put_time(dump, event);
    put_thread(dump, event);
    if (dump->options.as_json) {
        put_json_fields(dump, event);
        return;
    }
    put_class(dump, event->class);
    if (describe_event(dump->describer, out, event))
        commit(out, PUT_LITERAL(out, ")\n"));
    else
        out->data[out->length - 1] = '\n';
}

void dump_events(struct selection *selection, const struct dump_options *options, FILE *stream)
{
    struct dump dump = {
        .options = *options,
        .describer = describer_new(selection->schema),
        .class_labels = xcalloc(selection->schema->classes.count, sizeof *dump.class_labels),
        .start = options->clock == DUMP_WALL ? trace_reader_start(selection->reader) : 0,
        .second = UINT64_MAX,
    };
    struct trace_event event;

    while (selection_next(selection, &event)) {
        if (selection->has_class[event.class->id])
            put_event(&dump, &event);
        if (dump.out.length >= FLUSH_SIZE && !drain(&dump.out, stream))
            break;
    }
    drain(&dump.out, stream);

    for (size_t i = 0; i < THREAD_CACHE_SIZE; i++)
        buf_free(&dump.threads[i].text);
    buf_free(&dump.out);
    buf_free(&dump.second_label);
    arena_free(&dump.arena);
    describer_free(dump.describer);
    free(dump.class_labels);
}
