/* All of a line but its numbers and strings is made once, for each class and each thread. */
#include "analyse/dump.h"

#include <inttypes.h>

#include "analyse/message.h"
#include "analyse/numbers.h"
#include "base/json.h"
#include "base/text.h"

enum {
    FLUSH_SIZE = 64 * 1024,
    THREAD_CACHE_SIZE = 256,
    CHUNK_SIZE = 32,
};

/* Text that can be read in whole chunks, past its end. */
struct piece {
    const char *text;
    size_t length;
};

struct thread_label {
    struct trace_origin origin;
    struct buf text; /* empty in an unused slot */
};

struct dump {
    struct dump_options options;
    struct buf out;
    struct piece **pieces; /* by class: what comes before each value, and after the last */
    struct thread_label threads[THREAD_CACHE_SIZE];
    uint64_t start;
    uint64_t second;
    struct buf second_label; /* what comes before the nanoseconds */
    struct buf message;
    struct arena arena;
};

/* As buf_reserve(), without a call unless the buffer must grow. */
static inline char *reserve(struct buf *out, size_t size)
{
    return size < out->capacity - out->length ? out->data + out->length : buf_reserve(out, size);
}

/* Returns the end of the text, where there is room for a number; commit() follows. */
static inline char *put_piece(struct buf *out, const char *text, size_t length)
{
    char *at = reserve(out, length + CHUNK_SIZE + MAX_NUMBER_LENGTH);

    for (size_t done = 0; done < length; done += CHUNK_SIZE)
        memcpy(at + done, text + done, CHUNK_SIZE);
    return at + length;
}

static inline void commit(struct buf *out, const char *end)
{
    out->length = end - out->data;
}

static void pad_for_chunks(struct buf *text)
{
    memset(buf_reserve(text, CHUNK_SIZE), 0, CHUNK_SIZE);
}

static struct piece take_piece(struct dump *dump, struct buf *text)
{
    char *copy = arena_alloc(&dump->arena, text->length + CHUNK_SIZE);
    struct piece piece = {memcpy(copy, buf_text(text), text->length), text->length};

    buf_truncate(text, 0);
    return piece;
}

static void put_json_string(struct buf *out, const char *text)
{
    json_string(&(struct json){.out = out}, NULL, text);
}

static void put_class_start(struct buf *text, const struct trace_class *class, bool as_json)
{
    if (!as_json) {
        buf_put_printable(text, class->name);
        buf_puts(text, class->field_count ? "(" : "");
        return;
    }
    buf_puts(text, "\"event\":");
    put_json_string(text, class->name);
    if (class->format) {
        buf_puts(text, ",\"format\":");
        put_json_string(text, class->format);
    }
    buf_puts(text, ",\"args\":{");
}

static struct piece *make_pieces(struct dump *dump, const struct trace_class *class)
{
    struct piece *pieces = arena_alloc(&dump->arena, (class->field_count + 1) * sizeof *pieces);
    bool as_json = dump->options.as_json;
    AUTO_BUF text = {0};

    put_class_start(&text, class, as_json);
    for (size_t i = 0; i < class->field_count; i++) {
        if (as_json)
            buf_printf(&text, "%s\"%s\":", i ? "," : "", class->fields[i].name);
        else
            buf_printf(&text, "%s%s=", i ? ", " : "", class->fields[i].name);
        pieces[i] = take_piece(dump, &text);
    }
    if (as_json)
        buf_puts(&text, class->field_count ? "}\n" : "}}\n");
    else
        buf_puts(&text, class->field_count ? ")\n" : "\n");
    pieces[class->field_count] = take_piece(dump, &text);
    return pieces;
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
        put_json_string(text, event->process);
        buf_putc(text, ',');
    } else {
        buf_putc(text, ' ');
        buf_put_printable(text, *event->process ? event->process : "-");
        buf_printf(text, " %" PRIu32 "/%" PRIu32 " ", event->pid, event->tid);
        if (event->cpu != TRACE_NO_CPU)
            buf_printf(text, "[%" PRId32 "] ", event->cpu);
    }
    pad_for_chunks(text);
}

static void put_thread(struct dump *dump, const struct trace_event *event)
{
    struct thread_label *label = &dump->threads[event->tid % THREAD_CACHE_SIZE];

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

static void put_string(struct buf *out, const struct trace_value *value, bool as_json)
{
    if (as_json) {
        put_json_string(out, value->state == TRACE_STRING_UNREADABLE ? NULL : value->string);
    } else if (value->state == TRACE_STRING_UNREADABLE) {
        buf_puts(out, "<unreadable>");
    } else {
        buf_put_printable(out, value->string);
        if (value->state == TRACE_STRING_CUT)
            buf_puts(out, "<cut>");
    }
}

static void put_real(struct buf *out, double value, bool as_json)
{
    if (as_json)
        json_real(&(struct json){.out = out}, NULL, value);
    else
        buf_printf(out, "%f", value);
}

static void put_value(struct dump *dump, const struct piece *before, enum trace_type type,
                      const struct trace_value *value)
{
    struct buf *out = &dump->out;
    bool as_json = dump->options.as_json;
    char *at = put_piece(out, before->text, before->length);

    if (trace_type_is_signed(type)) {
        commit(out, put_signed(at, value->signed_integer));
    } else if (type <= TRACE_U64) {
        commit(out, put_unsigned(at, value->unsigned_integer));
    } else if (type == TRACE_POINTER) {
        *at = '"';
        at = put_hexadecimal(at + as_json, value->unsigned_integer);
        *at = '"';
        commit(out, at + as_json);
    } else {
        commit(out, at);
        if (type == TRACE_STRING)
            put_string(out, value, as_json);
        else
            put_real(out, value->real, as_json);
    }
}

/* Ends "args", and lists the strings that were cut. */
static void put_json_end(struct buf *out, const struct trace_class *class,
                         const struct trace_value *values)
{
    size_t cut_count = 0;

    *reserve(out, 1) = '}';
    out->length++;
    for (size_t i = 0; class->has_strings && i < class->field_count; i++)
        if (values[i].state == TRACE_STRING_CUT)
            buf_printf(out, "%s\"%s\"", cut_count++ ? "," : ",\"cut\":[", class->fields[i].name);
    if (cut_count)
        buf_putc(out, ']');
}

/* Returns whether the message takes the place of the arguments. */
static bool put_message(struct dump *dump, const struct trace_class *class,
                        const struct trace_value *values)
{
    struct buf *out = &dump->out;

    buf_truncate(&dump->message, 0);
    if (!message_put(&dump->message, class, values))
        return false;
    if (dump->options.as_json) {
        buf_puts(out, "\"message\":");
        put_json_string(out, buf_text(&dump->message));
        buf_putc(out, ',');
        return false;
    }
    if (text_ends_with(buf_text(&dump->message), "\n"))
        buf_truncate(&dump->message, dump->message.length - 1);
    buf_put_printable(out, class->name);
    buf_putc(out, '(');
    buf_put_printable(out, buf_text(&dump->message));
    buf_puts(out, ")\n");
    return true;
}

static void put_event(struct dump *dump, const struct trace_event *event)
{
    const struct trace_class *class = event->class;
    struct piece **pieces = &dump->pieces[class->id];
    struct trace_value values[TRACE_MAX_FIELDS];

    if (!*pieces)
        *pieces = make_pieces(dump, class);
    trace_event_values(event, values);
    put_time(dump, event);
    put_thread(dump, event);
    if (class->format && put_message(dump, class, values))
        return;
    for (size_t i = 0; i < class->field_count; i++)
        put_value(dump, &(*pieces)[i], class->fields[i].type, &values[i]);
    if (dump->options.as_json && class->field_count)
        put_json_end(&dump->out, class, values);

    const struct piece *end = &(*pieces)[class->field_count];
    commit(&dump->out, put_piece(&dump->out, end->text, end->length));
}

static bool flush(struct buf *out, FILE *stream)
{
    size_t length = out->length;

    out->length = 0;
    return fwrite(buf_text(out), 1, length, stream) == length;
}

void dump_events(struct selection *selection, const struct dump_options *options, FILE *stream)
{
    struct dump dump = {
        .options = *options,
        .pieces = xcalloc(selection->schema->classes.count, sizeof *dump.pieces),
        .start = options->clock == DUMP_WALL ? trace_reader_start(selection->reader) : 0,
        .second = UINT64_MAX,
    };
    struct trace_event event;

    while (selection_next(selection, &event)) {
        if (selection->has_class[event.class->id])
            put_event(&dump, &event);
        if (dump.out.length >= FLUSH_SIZE && !flush(&dump.out, stream))
            break;
    }
    flush(&dump.out, stream);

    for (size_t i = 0; i < THREAD_CACHE_SIZE; i++)
        buf_free(&dump.threads[i].text);
    buf_free(&dump.out);
    buf_free(&dump.message);
    buf_free(&dump.second_label);
    arena_free(&dump.arena);
    free(dump.pieces);
}
