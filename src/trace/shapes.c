#include "trace/shapes.h"

enum {
    TINY_HEADER_SIZE = 3,
    TINY_CLASSES = 1 << 6,
};

/* Returns 0 if the class has too many strings, or too many bytes between two. */
static uint64_t shape_of(const struct trace_class *class)
{
    uint64_t shape = 0, size = TINY_HEADER_SIZE + (class->names_thread ? TRACE_THREAD_SIZE : 0);
    unsigned shift = 0;

    for (size_t i = 0; i < class->field_count; i++) {
        size += trace_type_size(class->fields[i].type);
        if (size > UINT8_MAX)
            return 0;
        if (class->fields[i].type != TRACE_STRING)
            continue;
        shape |= size << shift;
        shift += 8;
        size = 1;
        if (shift == 64)
            return 0;
    }
    return shape | size << shift;
}

void event_shapes_set(struct event_shapes *shapes, const struct trace_class *class, bool is_skipped)
{
    if (class->id < TINY_CLASSES)
        shapes->by_first_byte[TRACE_HEADER_TINY | class->id << 2] =
            is_skipped ? shape_of(class) : 0;
}

/* Returns the event's size, which is greater than `room` if it is malformed or does not fit. */
static inline size_t measure(uint64_t shape, const uint8_t *event, size_t room)
{
    size_t size = (uint8_t)shape;

    while (shape >>= 8) {
        size = skip_string(event, size, room);
        size += (uint8_t)shape - 1;
    }
    return size;
}

size_t event_shapes_skip(const struct event_shapes *shapes, struct event_cursor *cursor,
                         const uint8_t *limit)
{
    const uint8_t *next = cursor->next;
    uint64_t time = cursor->time;
    size_t count = 0;

    for (uint64_t shape; next < limit && (shape = shapes->by_first_byte[*next]);) {
        /* While the shape is the same, the CPU can overlap the steps: none waits for the table. */
        do {
            size_t size = measure(shape, next, limit - next);

            if (size > (size_t)(limit - next)) {
                limit = next;
                break;
            }
            time = extend_time(time, trace_get_integer(next + 1, 2), 16);
            next += size;
            count++;
        } while (next < limit && shapes->by_first_byte[*next] == shape);
    }
    cursor->next = next;
    cursor->time = time;
    return count;
}
