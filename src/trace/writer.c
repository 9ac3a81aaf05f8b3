#include "trace/writer.h"

#include "base/map.h"
#include "trace/lanes.h"
#include "trace/metadata.h"
#include "trace/shapes.h"

struct trace_writer {
    struct trace_directory directory;
    struct trace_schema schema;
    struct map classes_by_key;
    struct event_shapes shapes[2]; /* by whether a class names its thread */
    bool metadata_is_current;
    size_t metadata_size;
    packet_taker *take; /* NULL unless packets are diverted */
    void *take_context;
    struct lanes lanes;
    struct trace_totals totals;
    struct error failure; /* the first failed write, after which nothing more is written */
};

static bool publish_metadata(struct trace_writer *writer, struct error *error)
{
    AUTO_BUF text = {0};

    if (writer->metadata_is_current || !writer->directory.path)
        return true;
    metadata_put(&text, &writer->schema);
    writer->metadata_size = text.length;
    if (text.length > MAX_METADATA_SIZE)
        return error_set(error, writer->directory.path, "the event classes take more than %d MiB",
                         MAX_METADATA_SIZE >> 20);
    writer->metadata_is_current = directory_publish(&writer->directory, METADATA_FILE, text.data,
                                                    text.length, (off_t)text.length, error);
    return writer->metadata_is_current;
}

static void writer_free(struct trace_writer *writer)
{
    directory_close(&writer->directory);
    trace_schema_free(&writer->schema);
    map_free(&writer->classes_by_key);
    error_free(&writer->failure);
    free(writer);
}

struct trace_writer *trace_writer_create(const char *path, bool replace,
                                         const struct trace_clock *clock, struct error *error)
{
    struct trace_writer *writer = xcalloc(1, sizeof *writer);

    writer->lanes.directory = &writer->directory;
    writer->schema.clock = *clock;
    writer->schema.clock.source = arena_strdup(&writer->schema.arena, clock->source);
    trace_schema_add(&writer->schema, &trace_loss_class);
    writer->directory.fd = -1;
    if (path && !directory_claim(&writer->directory, path, replace, error)) {
        writer_free(writer);
        return NULL;
    }
    if (!publish_metadata(writer, error)) {
        trace_writer_discard(writer);
        return NULL;
    }
    return writer;
}

void trace_writer_set_frequency(struct trace_writer *writer, uint64_t frequency)
{
    writer->metadata_is_current &= writer->schema.clock.frequency == frequency;
    writer->schema.clock.frequency = frequency;
}

void trace_writer_set_property(struct trace_writer *writer, const char *name, const char *value)
{
    writer->metadata_is_current = false;
    trace_schema_set_property(&writer->schema, name, value);
}

static void put_class_key(struct buf *key, const struct trace_class *class)
{
    buf_printf(key, "%d %zu:%s", class->names_thread, strlen(class->name), class->name);
    for (size_t i = 0; i < class->field_count; i++)
        buf_printf(key, " %d %s", class->fields[i].type, class->fields[i].name);
    buf_printf(key, " @%u @%u @%d", class->key_field, class->label_field, class->aborts);
    if (class->format)
        buf_printf(key, ":%s", class->format);
}

bool trace_writer_add_class(struct trace_writer *writer, const struct trace_class *class,
                            uint32_t *id, struct error *error)
{
    AUTO_BUF key = {0};

    put_class_key(&key, class);

    struct trace_class *known = map_get(&writer->classes_by_key, key.data, key.length);
    if (!known) {
        const char *fault = writer->schema.classes.count < TRACE_MAX_CLASSES
                                ? trace_class_fault(class)
                                : "the trace has too many event classes";

        if (fault)
            return error_set(error, writer->directory.path, "cannot record '%s': %s", class->name,
                             fault);
        known = trace_schema_add(&writer->schema, class);
        *map_slot(&writer->classes_by_key, arena_strdup(&writer->schema.arena, key.data),
                  key.length) = known;
        writer->metadata_is_current = false;
        event_shapes_set(&writer->shapes[known->names_thread], known, true);
    }
    *id = known->id;
    return true;
}

static bool check_no_failure(const struct trace_writer *writer, struct error *error)
{
    const struct error *failure = &writer->failure;

    return !failure->message || error_set(error, failure->place, "%s", failure->message);
}

bool trace_write_packet(struct trace_writer *writer, const struct packet *packet,
                        const void *events, struct error *error)
{
    if (!writer->failure.message && publish_metadata(writer, &writer->failure) &&
        lanes_append(&writer->lanes, *packet, events, &writer->failure))
        writer->totals.events += packet->event_count;
    return check_no_failure(writer, error);
}

void trace_writer_divert(struct trace_writer *writer, packet_taker *take, void *context)
{
    writer->take = take;
    writer->take_context = context;
}

static bool append(struct trace_writer *writer, const struct packet *packet, const void *events,
                   struct error *error)
{
    if (writer->take)
        writer->take(writer->take_context, packet, events);
    else if (!trace_write_packet(writer, packet, events, error))
        return false;
    writer->totals.offered += packet->event_count;
    return true;
}

/*
 * Advances over the events of one packet, which ends where it is full or time goes back. Returns
 * what is wrong with the event after them, or NULL.
 */
static const char *fill_packet(const struct trace_writer *writer, struct event_cursor *cursor,
                               struct packet *packet)
{
    struct event_cursor accepted = *cursor;
    const uint8_t *start = cursor->next;
    size_t size = cursor->end - start;
    const uint8_t *limit = start + (size < PACKET_MAX_EVENTS_SIZE ? size : PACKET_MAX_EVENTS_SIZE);
    /* Otherwise a program could invent the kernel's events for another user's threads. */
    bool may_name_threads = packet->origin.cpu != TRACE_NO_CPU;
    const char *fault = NULL;
    uint64_t count = 0;

    while (accepted.next < limit) {
        struct event_cursor step = accepted;

        if ((fault = event_cursor_step(&step, &writer->schema)))
            break;
        if (step.class->id == TRACE_LOSS_CLASS || step.time > TRACE_MAX_TICKS)
            fault = "an event has an impossible class or time";
        else if (step.class->names_thread && !may_name_threads)
            fault = "an event is the kernel's";
        else if (step.next > limit && count == 0)
            fault = "an event is too large";
        if (fault || step.next > limit || (count > 0 && step.time < accepted.time))
            break;
        if (count++ == 0)
            packet->first_time = step.time;
        count += event_shapes_skip(&writer->shapes[may_name_threads], &step, limit);
        accepted = step;
    }
    packet->events_size = accepted.next - start;
    packet->last_time = accepted.time;
    *cursor = accepted;
    packet->event_count = count;
    return fault;
}

enum trace_write_result trace_write_events(struct trace_writer *writer,
                                           const struct trace_origin *origin, uint64_t *time,
                                           const void *events, size_t size, struct error *error)
{
    struct event_cursor cursor = {events, (const uint8_t *)events + size, .time = *time};

    while (cursor.next < cursor.end) {
        const uint8_t *start = cursor.next;
        struct packet packet = {.origin = *origin};
        const char *fault = fill_packet(writer, &cursor, &packet);

        if (packet.event_count > 0 && !append(writer, &packet, start, error))
            return TRACE_FAILED;
        *time = cursor.time;
        if (fault) {
            error_set(error, writer->directory.path, "the buffer of thread %u is damaged: %s",
                      origin->tid, fault);
            return TRACE_MALFORMED;
        }
    }
    return check_no_failure(writer, error) ? TRACE_WRITTEN : TRACE_FAILED;
}

bool trace_write_loss(struct trace_writer *writer, const struct trace_origin *origin, uint64_t time,
                      uint64_t count, struct error *error)
{
    uint8_t event[TRACE_MAX_HEADER_SIZE + sizeof count];
    uint8_t *end = trace_put_header(event, TRACE_LOSS_CLASS, time, time);
    struct packet packet = {
        .first_time = time, .last_time = time, .lost = count, .origin = *origin};

    packet.events_size = trace_put_integer(end, count, sizeof count) - event;
    if (!append(writer, &packet, event, error))
        return false;
    writer->totals.lost += count;
    return true;
}

struct trace_totals trace_writer_totals(const struct trace_writer *writer)
{
    struct trace_totals totals = writer->totals;

    totals.bytes = writer->lanes.size;
    return totals;
}

const struct trace_schema *trace_writer_schema(const struct trace_writer *writer)
{
    return &writer->schema;
}

uint64_t trace_writer_size(struct trace_writer *writer)
{
    if (!writer->failure.message)
        publish_metadata(writer, &writer->failure);
    return writer->metadata_size + writer->lanes.size;
}

bool trace_writer_finish(struct trace_writer *writer, uint64_t end_ticks, struct error *error)
{
    bool ok = lanes_close(&writer->lanes, error);

    ok &= check_no_failure(writer, error);
    if (ok) {
        writer->schema.is_complete = true;
        writer->schema.end_ticks = end_ticks;
        writer->schema.packet_count = writer->lanes.packet_count;
        writer->metadata_is_current = false;
        ok = publish_metadata(writer, error);
    }
    writer_free(writer);
    return ok;
}

void trace_writer_discard(struct trace_writer *writer)
{
    AUTO_ERROR ignored = {0};

    lanes_close(&writer->lanes, &ignored);
    if (writer->directory.path)
        directory_remove(&writer->directory);
    writer_free(writer);
}
