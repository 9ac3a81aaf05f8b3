#include "record/output/output.h"

#include <string.h>

#include "record/process/target.h"

bool output_open(struct output *output, const char *path, bool replace, const struct clock *clock,
                 struct error *error)
{
    struct trace_clock first = {clock->uses_counter ? "tsc" : "monotonic", clock_frequency(clock),
                                clock->start_ticks, clock->start_time};

    output->clock = clock;
    output->writer = trace_writer_create(path, replace, &first, error);
    return output->writer;
}

bool output_class(struct output *output, const struct target *target, uint32_t unreadable,
                  uint32_t *id, struct error *error)
{
    struct trace_field fields[CAPTURE_MAX_ARGUMENTS];

    target_fields(target, unreadable, fields);

    struct trace_class class = {target->site->full_name, fields, .field_count = target->plan.count,
                                .format = target->site->format};
    const struct probe *declaration = target->declaration;
    if (declaration && declaration->argument_count == class.field_count) {
        class.key_field = declaration->key_argument;
        class.label_field = declaration->label_argument;
        class.aborts = declaration->aborts;
    }
    return trace_writer_add_class(output->writer, &class, id, error);
}

static bool is_open(const struct output *output)
{
    return output->writer && !output->failure.message;
}

/* A trace that is cut short needs a good frequency too, so it is improved as time doubles. */
static void calibrate(struct output *output)
{
    uint64_t elapsed = clock_elapsed_nanoseconds(output->clock);

    if (elapsed >= output->next_calibration) {
        trace_writer_set_frequency(output->writer, clock_frequency(output->clock));
        output->next_calibration = 8 * elapsed;
    }
}

static bool write_events(void *context, const struct trace_origin *origin, uint64_t *time,
                         const uint8_t *bytes, size_t size)
{
    struct output *output = context;
    AUTO_ERROR error = {0};

    if (!is_open(output))
        return true;
    calibrate(output);

    enum trace_write_result result =
        trace_write_events(output->writer, origin, time, bytes, size, &error);
    if (result == TRACE_FAILED)
        error_set(&output->failure, error.place, "%s", error.message);
    return result != TRACE_MALFORMED;
}

void output_loss_at(struct output *output, const struct trace_origin *origin, uint64_t time,
                    uint64_t count)
{
    if (is_open(output))
        trace_write_loss(output->writer, origin, time, count, &output->failure);
}

void output_loss(struct output *output, const struct trace_origin *origin, uint64_t count)
{
    output_loss_at(output, origin, clock_ticks(output->clock), count);
}

static void write_loss(void *context, const struct trace_origin *origin, uint64_t count)
{
    output_loss(context, origin, count);
}

struct ring_consumer output_consumer(struct output *output)
{
    return (struct ring_consumer){write_events, write_loss, .context = output};
}

void output_flush_batch(struct output *output, struct batch *batch)
{
    if (batch->events.length && !write_events(output, &batch->origin, &(uint64_t){0},
                                              (uint8_t *)batch->events.data, batch->events.length))
        output->has_damage = true;
    buf_truncate(&batch->events, 0);
    batch->time = 0;
}

void output_hit(struct output *output, const struct hit *hit)
{
    struct batch *batch = &output->batches[hit->origin.tid % OUTPUT_BATCHES];
    uint32_t id = hit->class_id ?: hit->target->plan.class_id;
    bool needs_class = hit->unreadable && !hit->class_id;

    /* Uprobes go one by one, and the last may fire when the kernel's events have ended. */
    if (output->end_ticks && hit->time > output->end_ticks)
        return;
    if (!is_open(output) ||
        (needs_class && !output_class(output, hit->target, hit->unreadable, &id, &output->failure)))
        return;
    if (memcmp(&batch->origin, &hit->origin, sizeof hit->origin) != 0 ||
        batch->events.length > OUTPUT_BATCH_SIZE)
        output_flush_batch(output, batch);

    uint8_t *start = (uint8_t *)buf_reserve(&batch->events, TRACE_MAX_HEADER_SIZE);
    buf_commit(&batch->events, trace_put_header(start, id, hit->time, batch->time) - start);
    buf_append(&batch->events, hit->fields, hit->size);
    batch->origin = hit->origin;
    batch->time = hit->time;
}

void output_flush(struct output *output)
{
    for (size_t i = 0; i < OUTPUT_BATCHES; i++)
        output_flush_batch(output, &output->batches[i]);
}

void output_finish(struct output *output)
{
    output_flush(output);
    output->totals = trace_writer_totals(output->writer);
    trace_writer_set_frequency(output->writer, clock_frequency(output->clock));
    trace_writer_finish(output->writer,
                        output->end_ticks ? output->end_ticks : clock_ticks(output->clock),
                        &output->failure);
    output->writer = NULL;
}

void output_free(struct output *output)
{
    if (output->writer)
        trace_writer_discard(output->writer);
    for (size_t i = 0; i < OUTPUT_BATCHES; i++)
        buf_free(&output->batches[i].events);
    error_free(&output->failure);
}
