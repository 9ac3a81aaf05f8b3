/*
 * Steps through encoded events and checks each one. The bytes are not trusted: the reader gets them
 * from a file, and the writer from a traced program's buffer.
 */
#pragma once

#include <endian.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "trace/event.h"
#include "trace/schema.h"

struct event_cursor {
    const uint8_t *next;
    const uint8_t *end;
    /* These describe the event that event_cursor_step() found last. */
    uint64_t time;
    const struct trace_class *class;
    const uint8_t *body; /* the bytes after the event's header */
};

/* Loads a little-endian integer of up to 8 bytes, from any alignment. */
static inline uint64_t trace_get_integer(const uint8_t *at, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, at, size);
    return le64toh(value);
}

/*
 * A short header holds only the low bits of the time. This returns the full time: the earliest that
 * has those bits and is not before `previous`.
 */
static inline uint64_t extend_time(uint64_t previous, uint64_t low, unsigned bits)
{
    return previous + ((low - previous) & ((UINT64_C(1) << bits) - 1));
}

/*
 * Returns the header's size, or 0 if the header is cut short. `*time` must hold the previous
 * event's time, and is replaced with this event's.
 */
static inline size_t decode_header(const uint8_t *at, size_t size, uint32_t *id, uint64_t *time)
{
    uint64_t word = size >= 8 ? trace_get_integer(at, 8) : trace_get_integer(at, size);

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

/*
 * Returns the offset after the string field that is at offset `at` of `size` bytes. If the field is
 * malformed or does not fit, the result is greater than `size`.
 */
static inline size_t skip_string(const uint8_t *bytes, size_t at, size_t size)
{
    if (at >= size || bytes[at] > TRACE_STRING_EMPTY)
        return size + 1;
    if (bytes[at++] > TRACE_STRING_CUT)
        return at;
#ifdef __SSE2__
    /* Most strings are so short that a call would take longer than the search. */
    if (size - at >= sizeof(__m128i)) {
        __m128i first = _mm_loadu_si128((const __m128i *)(bytes + at));
        unsigned nuls = _mm_movemask_epi8(_mm_cmpeq_epi8(first, _mm_setzero_si128()));

        if (nuls)
            return at + __builtin_ctz(nuls) + 1;
    }
#endif

    const uint8_t *nul = memchr(bytes + at, 0, size - at);
    return nul ? (size_t)(nul + 1 - bytes) : size + 1;
}

/*
 * Returns the size of an event's body. If the body is malformed or does not fit in `size` bytes,
 * the result is greater than `size`.
 */
size_t measure_body_with_strings(const struct trace_class *class, const uint8_t *body, size_t size);

/* Steps over one event. At least one byte must be left. Returns NULL, or a message if it is bad. */
static inline const char *event_cursor_step(struct event_cursor *cursor,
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
