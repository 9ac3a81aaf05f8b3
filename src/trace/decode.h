/* Finds the events in a run of bytes that nobody vouches for. The writer and reader share it. */
#pragma once

#include <endian.h>
#include <string.h>

#include "trace/event.h"
#include "trace/schema.h"

struct event_cursor {
    const uint8_t *next;
    const uint8_t *end;
    /* Of the event that was found last. */
    uint64_t time;
    const struct trace_class *class;
    const uint8_t *body; /* what follows its header */
};

/* `size` is at most 8. */
TRACE_INLINE uint64_t trace_get_integer(const uint8_t *at, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, at, size);
    return le64toh(value);
}

/* The earliest time, from `previous` on, that has these low bits. */
TRACE_INLINE uint64_t extend_time(uint64_t previous, uint64_t low, unsigned bits)
{
    return previous + ((low - previous) & ((UINT64_C(1) << bits) - 1));
}

/* Returns the header's size, or 0 if it is cut short. `*time` is the previous time on entry. */
TRACE_INLINE size_t decode_header(const uint8_t *at, size_t size, uint32_t *id, uint64_t *time)
{
    uint64_t word = size >= 8 ? trace_get_integer(at, 8) : trace_get_integer(at, size);

    /* Unlike a table, branches let the processor guess where the next event starts. */
    switch (word & 3) {
    case TRACE_HEADER_TINY:
        *id = (uint8_t)word >> 2;
        *time = extend_time(*time, word >> 8, 16);
        return size < 3 ? 0 : 3;
    case TRACE_HEADER_SMALL:
        *id = (uint8_t)(word >> 2);
        *time = extend_time(*time, word >> 10, 22);
        return size < 4 ? 0 : 4;
    case TRACE_HEADER_MEDIUM:
        *id = (uint16_t)word >> 2;
        *time = extend_time(*time, word >> 16, 32);
        return size < 6 ? 0 : 6;
    default:
        if (size < 12)
            return 0;
        *id = (uint32_t)word >> 2;
        *time = trace_get_integer(at + 4, 8);
        return 12;
    }
}

/* The size of an event's body; more than `size` if it does not fit or has a bad string state. */
size_t measure_body_with_strings(const struct trace_class *class, const uint8_t *body, size_t size);

/* Steps over one event, which must have a byte. Returns what is wrong with it, or NULL. */
TRACE_INLINE const char *event_cursor_step(struct event_cursor *cursor,
                                           const struct trace_schema *schema)
{
    uint32_t id = 0;
    uint64_t time = cursor->time;
    size_t size = cursor->end - cursor->next;
    size_t header_size = decode_header(cursor->next, size, &id, &time);

    if (!header_size)
        return "an event's header is cut short";
    if (id >= schema->classes.count)
        return "an event has a class that is not declared";

    const struct trace_class *class = schema->classes.items[id];
    const uint8_t *body = cursor->next + header_size;

    size -= header_size;
    size_t body_size =
        class->has_strings ? measure_body_with_strings(class, body, size) : class->fixed_size;
    if (body_size > size)
        return "an event's fields are cut short or malformed";
    *cursor = (struct event_cursor){body + body_size, cursor->end, time, class, body};
    return NULL;
}
