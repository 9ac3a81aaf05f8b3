#include "record/kernel/packets.h"

#include <string.h>

#include "record/kernel/call-arguments.h"
#include "record/kernel/classes.h"
#include "trace/kernel.h"

enum {
    MAX_TEXT = 4096,
    MAX_EVENT_SIZE = 3 * MAX_TEXT + 128,
};

static struct batch *batch_of(struct packets *packets, int cpu)
{
    while ((int)packets->batches.count <= cpu)
        VEC_PUSH(&packets->batches, (struct batch){.origin.cpu = (int)packets->batches.count});
    return &packets->batches.items[cpu];
}

static const struct trace_class *add_class(struct output *output, const struct event *event,
                                           bool is_call)
{
    struct trace_class class = record_class(event->kind);
    struct trace_field fields[TRACE_MAX_FIELDS];
    AUTO_FREE char *call = is_call ? syscall_name(event->call) : NULL;
    AUTO_FREE char *name = xasprintf("%s%s", class.name, call ? call : "");
    uint32_t id;

    for (size_t i = 0; i < class.field_count; i++)
        fields[i] = class.fields[i];
    if (event->kind == RECORD_CALL_ENTRY)
        class.field_count += call_fields(event->call, fields + class.field_count);
    /* perf does not give a program's arguments. */
    if (event->kind == RECORD_EXEC && event->texts[2])
        fields[class.field_count++] = (struct trace_field){KERNEL_COMMAND_FIELD, TRACE_STRING};
    class.name = name;
    class.fields = fields;
    if (!trace_writer_add_class(output->writer, &class, &id, &output->failure))
        return NULL;
    return trace_writer_schema(output->writer)->classes.items[id];
}

/* Returns NULL if the trace can take no more. */
static const struct trace_class *find_class(struct packets *packets, const struct event *event)
{
    bool is_call = event->kind == RECORD_CALL_ENTRY || event->kind == RECORD_CALL_EXIT;
    const struct trace_class **class = &packets->classes[event->kind];

    if (is_call)
        class = &packets->call_classes[syscall_slot(event->call)][event->kind == RECORD_CALL_EXIT];
    if (!*class)
        *class = add_class(packets->output, event, is_call);
    return *class;
}

static uint8_t *put_text(uint8_t *at, const char *text)
{
    size_t length = text ? strnlen(text, MAX_TEXT) : 0;

    if (text)
        memcpy(at + 1, text, length);
    return trace_finish_string(at, length, text && length < MAX_TEXT);
}

/* Rounding must not turn a CPU's time back. */
static uint64_t ticks_of(const struct packets *packets, struct batch *batch, uint64_t time)
{
    uint64_t ticks = clock_bridge_ticks(packets->bridge, time);

    /* An event that was under way as recording stopped. */
    if (packets->output->end_ticks && ticks > packets->output->end_ticks)
        packets->output->end_ticks = ticks;
    return batch->latest = ticks > batch->latest ? ticks : batch->latest;
}

void packets_put(struct packets *packets, const struct event *event)
{
    const struct trace_class *class = find_class(packets, event);
    struct batch *batch = batch_of(packets, event->cpu);
    const char *const *text = event->texts;
    const uint64_t *word = event->words;

    if (!class)
        return;
    if (batch->events.length > OUTPUT_BATCH_SIZE)
        output_flush_batch(packets->output, batch);

    uint64_t ticks = ticks_of(packets, batch, event->time);
    uint8_t *start = (uint8_t *)buf_reserve(&batch->events, MAX_EVENT_SIZE);
    uint8_t *at = trace_put_header(start, class->id, ticks, batch->time);
    at = trace_put_integer(at, (uint64_t)event->tid << 32 | event->pid, TRACE_THREAD_SIZE);
    for (size_t i = 0; i < class->field_count; i++) {
        size_t size = trace_type_size(class->fields[i].type);

        at = size ? trace_put_integer(at, *word++, size) : put_text(at, *text++);
    }
    buf_commit(&batch->events, at - start);
    batch->time = ticks;
    packets->count++;
}

void packets_put_loss(struct packets *packets, int cpu, uint64_t time, uint64_t count)
{
    struct batch *batch = batch_of(packets, cpu);

    output_flush_batch(packets->output, batch);
    output_loss_at(packets->output, &batch->origin, ticks_of(packets, batch, time), count);
    packets->lost += count;
}

void packets_flush(struct packets *packets)
{
    VEC_EACH (batch, &packets->batches)
        output_flush_batch(packets->output, batch);
}

void packets_free(struct packets *packets)
{
    VEC_EACH (batch, &packets->batches)
        buf_free(&batch->events);
    VEC_FREE(&packets->batches);
}
