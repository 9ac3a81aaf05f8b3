#include "record/annotate/annotator.h"

#include <inttypes.h>

#include "record/annotate/postgresql.h"
#include "record/annotate/stack.h"
#include "record/kernel/syscalls.h"
#include "record/process/target.h"
#include "trace/added-fields.h"
#include "trace/decode.h"

/* In a set of additions, the bits below these stand for the symbols of the arguments. */
enum {
    ADDS_LOCK = 1 << CAPTURE_MAX_ARGUMENTS,
    ADDS_STACK = 2 << CAPTURE_MAX_ARGUMENTS,
};

struct variant {
    uint32_t additions;
    uint32_t id; /* or 0, if the trace cannot have such a class */
};

struct annotated_class {
    uint32_t additions; /* those that its events may get, besides a stack */
    bool is_dropped;
    VEC(struct variant) variants;
};

static struct annotated_class *annotated_class(struct annotator *annotator, uint32_t id)
{
    while (annotator->classes.count <= id)
        VEC_PUSH(&annotator->classes, (struct annotated_class){0});
    return &annotator->classes.items[id];
}

bool annotator_prepare_stacks(struct annotator *annotator, struct error *error)
{
    /* The unwinder knows the same processors as the BPF programs do. */
    if (!syscalls_are_known())
        return error_set(error, NULL, "--stack works only on x86-64 and aarch64");
    annotator->layouts.files.reads_frames = true;
    return frames_load_library(error);
}

void annotator_add_target(struct annotator *annotator, const struct target *target, bool is_dropped)
{
    struct annotated_class *annotated = annotated_class(annotator, target->plan.class_id);
    uint32_t pointers = target_pointers(target);

    annotated->additions |= pointers;
    if (postgresql_waits_for_lock(target))
        annotated->additions |= ADDS_LOCK;
    annotated->is_dropped = is_dropped;

    const struct trace_schema *schema = trace_writer_schema(annotator->output->writer);
    bool is_changed = annotated->additions || annotated->is_dropped;
    event_shapes_set(&annotator->unchanged, schema->classes.items[target->plan.class_id],
                     !is_changed);
    annotator->has_work |= is_changed;
    annotator->needs_layouts |= pointers || target->plan.stack_site;
}

/* An argument may have the name already. */
static void add_field(struct trace_class *class, struct trace_field *fields, const char *name,
                      struct arena *arena)
{
    while (trace_class_field(class, name))
        name = arena_printf(arena, "%s_", name);
    fields[class->field_count++] = (struct trace_field){name, TRACE_STRING};
}

static uint32_t add_variant(struct trace_writer *writer, const struct trace_class *plain,
                            uint32_t additions)
{
    struct trace_field fields[TRACE_MAX_FIELDS];
    struct trace_class class = *plain;
    struct arena arena = {0};
    AUTO_ERROR error = {0};
    uint32_t id = 0;

    class.fields = memcpy(fields, plain->fields, plain->field_count * sizeof *fields);
    for (size_t i = 0; i < plain->field_count; i++)
        if (additions >> i & 1)
            add_field(&class, fields,
                      arena_printf(&arena, "%s" TRACE_SYMBOL_SUFFIX, fields[i].name), &arena);
    if (additions & ADDS_LOCK) {
        add_field(&class, fields, "lock", &arena);
        class.label_field = class.field_count;
    }
    if (additions & ADDS_STACK)
        add_field(&class, fields, TRACE_STACK_FIELD, &arena);
    trace_writer_add_class(writer, &class, &id, &error);
    arena_free(&arena);
    return id;
}

static uint32_t find_variant(struct annotator *annotator, const struct trace_class *class,
                             uint32_t additions)
{
    struct annotated_class *annotated = annotated_class(annotator, class->id);

    VEC_EACH (variant, &annotated->variants)
        if (variant->additions == additions)
            return variant->id;

    uint32_t id = add_variant(annotator->output->writer, class, additions);
    VEC_PUSH(&annotated->variants, (struct variant){additions, id});
    return id;
}

/* Returns where the field starts, for end_string(). */
static size_t begin_string(struct buf *out)
{
    buf_putc(out, 0);
    return out->length - 1;
}

static void end_string(struct buf *out, size_t start, bool is_whole)
{
    size_t length = out->length - start - 1;

    buf_putc(out, 0);

    uint8_t *data = (uint8_t *)out->data;
    buf_truncate(out, trace_finish_string(data + start, length, is_whole) - data);
}

static bool put_symbol(struct buf *out, struct layout *layout, uint64_t address)
{
    uint64_t offset;
    const char *name = layout_symbol(layout, address, &offset);

    if (!name)
        return false;

    size_t start = begin_string(out);
    buf_puts(out, name);
    if (offset)
        buf_printf(out, "+0x%" PRIx64, offset);
    end_string(out, start, true);
    return true;
}

/* Appends the fields that follow from an event's arguments. Returns which those are. */
static uint32_t put_additions(struct buf *out, uint32_t wanted, struct layout *layout,
                              const struct trace_class *class, const uint8_t *fields)
{
    struct trace_value values[TRACE_MAX_FIELDS];
    uint32_t additions = wanted & ADDS_LOCK;

    trace_decode_fields(class, fields, values);
    for (size_t i = 0; i < class->field_count; i++)
        if (wanted >> i & 1 && class->fields[i].type == TRACE_POINTER &&
            put_symbol(out, layout, values[i].unsigned_integer))
            additions |= 1u << i;
    if (additions & ADDS_LOCK) {
        size_t start = begin_string(out);

        postgresql_put_lock(out, values);
        end_string(out, start, true);
    }
    return additions;
}

static struct layout *layout_of(struct annotator *annotator, const struct trace_origin *origin)
{
    if (!annotator->needs_layouts)
        return NULL;
    return layouts_find(&annotator->layouts, (pid_t)origin->pid, (pid_t)origin->tid);
}

/* Returns the event's new class, with its extra fields in `annotator->additions`; or 0. */
static uint32_t annotate(struct annotator *annotator, struct layout *layout, uint32_t wanted,
                         const struct event_cursor *event)
{
    buf_truncate(&annotator->additions, 0);

    uint32_t additions =
        put_additions(&annotator->additions, wanted, layout, event->class, event->body);
    return additions ? find_variant(annotator, event->class, additions) : 0;
}

static void put_event(struct buf *out, uint32_t id, const struct event_cursor *event,
                      uint64_t previous)
{
    uint8_t *start = (uint8_t *)buf_reserve(out, TRACE_MAX_HEADER_SIZE);

    buf_commit(out, trace_put_header(start, id, event->time, previous) - start);
    buf_append(out, event->body, event->next - event->body);
}

/*
 * Turns `bytes` into `annotator->events`, up to any event that is malformed. Runs of
 * events that do not change are copied whole. A header counts from the time of the event before it,
 * so the one after a dropped event is written again.
 */
static bool rewrite(struct annotator *annotator, struct layout *layout, uint64_t *time,
                    const uint8_t *bytes, size_t size)
{
    const struct trace_schema *schema = trace_writer_schema(annotator->output->writer);
    const uint8_t *unchanged = bytes;
    struct event_cursor cursor = {bytes, bytes + size, .time = *time};
    struct buf *out = &annotator->events;
    uint64_t last_kept = *time;

    buf_truncate(out, 0);
    while (cursor.next < cursor.end) {
        const uint8_t *start = cursor.next;
        bool follows_dropped = cursor.time != last_kept;

        if (event_cursor_step(&cursor, schema))
            break;

        struct annotated_class annotated = *annotated_class(annotator, cursor.class->id);
        uint32_t id =
            annotated.additions ? annotate(annotator, layout, annotated.additions, &cursor) : 0;
        if (id || annotated.is_dropped || follows_dropped) {
            buf_append(out, unchanged, start - unchanged);
            unchanged = cursor.next;
            if (annotated.is_dropped)
                continue;
            put_event(out, id ?: cursor.class->id, &cursor, last_kept);
        }
        if (id)
            buf_append(out, annotator->additions.data, annotator->additions.length);
        event_shapes_skip(&annotator->unchanged, &cursor, cursor.end);
        last_kept = cursor.time;
    }
    buf_append(out, unchanged, cursor.next - unchanged);
    *time = cursor.time;
    return cursor.next == cursor.end;
}

static bool take_events(void *context, const struct trace_origin *origin, uint64_t *time,
                        const uint8_t *bytes, size_t size)
{
    struct annotator *annotator = context;
    struct ring_consumer output = output_consumer(annotator->output);
    uint64_t previous = *time;

    if (!annotator->has_work || !annotator->output->writer || !size)
        return output.events(output.context, origin, time, bytes, size);

    bool is_whole = rewrite(annotator, layout_of(annotator, origin), time, bytes, size);
    return output.events(output.context, origin, &previous,
                         (const uint8_t *)buf_text(&annotator->events), annotator->events.length) &&
           is_whole;
}

static void take_loss(void *context, const struct trace_origin *origin, uint64_t count)
{
    output_loss(((struct annotator *)context)->output, origin, count);
}

static void take_claim(void *context, pid_t pid, uint32_t address_space)
{
    struct annotator *annotator = context;

    if (annotator->needs_layouts)
        layouts_inherit(&annotator->layouts, pid, address_space);
}

struct ring_consumer annotator_consumer(struct annotator *annotator)
{
    return (struct ring_consumer){take_events, take_loss, annotator, take_claim};
}

/* Returns NULL if the hit's fields do not suit its class. The output then deals with that. */
static const struct trace_class *class_of_hit(struct annotator *annotator, const struct hit *hit)
{
    uint32_t id = hit->target->plan.class_id;
    AUTO_ERROR error = {0};

    if (hit->unreadable &&
        !output_class(annotator->output, hit->target, hit->unreadable, &id, &error))
        return NULL;

    const struct trace_class *class =
        trace_writer_schema(annotator->output->writer)->classes.items[id];
    const uint8_t *fields = (const uint8_t *)buf_text(&annotator->input);
    return measure_body_with_strings(class, fields, hit->size) == hit->size ? class : NULL;
}

/* The program could change shared memory between the check of an event and its use. */
static const uint8_t *copy_input(struct annotator *annotator, const uint8_t *bytes, size_t size)
{
    buf_truncate(&annotator->input, 0);
    buf_append(&annotator->input, bytes, size);
    return (const uint8_t *)buf_text(&annotator->input);
}

/* Leaves all the hit's fields in `annotator->additions`. Returns their class, or 0. */
static uint32_t annotate_hit(struct annotator *annotator, struct layout *layout, uint32_t wanted,
                             const struct hit *hit)
{
    const uint8_t *fields = copy_input(annotator, hit->fields, hit->size);
    const struct trace_class *class = class_of_hit(annotator, hit);
    struct buf *out = &annotator->additions;

    if (!class)
        return 0;
    buf_truncate(out, 0);
    buf_append(out, fields, hit->size);
    if (hit->unreadable)
        wanted &= ~ADDS_LOCK;

    uint32_t additions = put_additions(out, wanted, layout, class, fields);
    if (hit->registers) {
        size_t start = begin_string(out);

        end_string(out, start, stack_put(out, layout, hit));
        additions |= ADDS_STACK;
    }
    return additions ? find_variant(annotator, class, additions) : 0;
}

void annotator_hit(struct annotator *annotator, const struct hit *hit)
{
    struct annotated_class class = *annotated_class(annotator, hit->target->plan.class_id);
    /* Its process is alive now, and may not be when its next events are read. */
    struct layout *layout = layout_of(annotator, &hit->origin);
    struct hit annotated = *hit;

    if (class.is_dropped || !annotator->output->writer)
        return;
    /* Under uprobes, nothing tells us of a load. */
    if (layout && hit->target->ways & WAY_UPROBE)
        layout_refresh(layout, (pid_t)hit->origin.tid);
    if (class.additions || hit->registers)
        annotated.class_id = annotate_hit(annotator, layout, class.additions, hit);
    if (annotated.class_id) {
        annotated.fields = (const uint8_t *)annotator->additions.data;
        annotated.size = annotator->additions.length;
    }
    output_hit(annotator->output, &annotated);
}

void annotator_reload(struct annotator *annotator, pid_t pid, pid_t tid, uint32_t address_space)
{
    if (annotator->needs_layouts)
        layouts_reload(&annotator->layouts, pid, tid, address_space);
}

void annotator_tidy(struct annotator *annotator)
{
    layouts_tidy(&annotator->layouts);
}

void annotator_free(struct annotator *annotator)
{
    VEC_EACH (annotated, &annotator->classes)
        VEC_FREE(&annotated->variants);
    VEC_FREE(&annotator->classes);
    layouts_free(&annotator->layouts);
    buf_free(&annotator->input);
    buf_free(&annotator->events);
    buf_free(&annotator->additions);
}
