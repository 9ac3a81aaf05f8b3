/*
 * How an event is encoded: a header with its class and time, then its fields, little-endian and
 * without padding. doc/trace-format.md has the whole format. Code inside a traced process includes
 * this file, so nothing here calls a library or uses a vector register.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TRACE_MAX_HEADER_SIZE = 12,
    TRACE_MAX_EVENT_SIZE = 256 * 1024, /* with its header */
};

/*
 * A header holds, from its lowest bit: its form in 2 bits, the class id, and the low bits of the
 * time. The writer uses the smallest form that has room for the class id and for the number of
 * ticks since the previous event.
 */
enum trace_header_form {
    TRACE_HEADER_TINY,   /*  3 bytes:  6 bits of class, 16 of time */
    TRACE_HEADER_SMALL,  /*  4 bytes:  8 bits of class, 22 of time */
    TRACE_HEADER_MEDIUM, /*  6 bytes: 14 bits of class, 32 of time */
    TRACE_HEADER_FULL,   /* 12 bytes: 30 bits of class, 64 of time; can always be used */
};

/*
 * A string field starts with a byte that holds one of these states. After the first two states come
 * the string's bytes and a NUL. An empty string has a state of its own, because Babeltrace 2.0
 * prints an earlier event's text for an empty CTF string.
 */
enum trace_string_state {
    TRACE_STRING_WHOLE,
    TRACE_STRING_CUT,        /* only its start was recorded */
    TRACE_STRING_UNREADABLE, /* a null or bad pointer */
    TRACE_STRING_EMPTY,
};

#define TRACE_INLINE static inline __attribute__((always_inline))

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define TRACE_LITTLE_ENDIAN(value) (value)
#else
#define TRACE_LITTLE_ENDIAN(value) __builtin_bswap64(value)
#endif

/*
 * Stores the low `size` bytes of the value and returns their end. There must be room for 8 bytes
 * whatever the size, since this always makes one 8-byte store.
 */
TRACE_INLINE uint8_t *trace_put_integer(uint8_t *at, uint64_t value, size_t size)
{
    value = TRACE_LITTLE_ENDIAN(value);
    __builtin_memcpy(at, &value, sizeof value);
    return at + size;
}

/*
 * Completes the string field at `at`, whose `length` bytes are already at `at + 1`, and returns its
 * end. `found_end` says whether they are the whole string.
 */
TRACE_INLINE uint8_t *trace_finish_string(uint8_t *at, size_t length, bool found_end)
{
    if (length == 0) {
        at[0] = found_end ? TRACE_STRING_EMPTY : TRACE_STRING_UNREADABLE;
        return at + 1;
    }
    at[0] = found_end ? TRACE_STRING_WHOLE : TRACE_STRING_CUT;
    at[1 + length] = 0;
    return at + 2 + length;
}

/*
 * Stores the smallest header and returns its end; it may overwrite TRACE_MAX_HEADER_SIZE bytes.
 * `previous` is the time of the event before this one in the same buffer, or 0 for the first.
 */
TRACE_INLINE uint8_t *trace_put_header(uint8_t *at, uint32_t class_id, uint64_t time,
                                       uint64_t previous)
{
    uint64_t elapsed = time - previous, id = (uint64_t)class_id << 2;

    if (__builtin_expect(class_id < 1u << 6 && elapsed < 1u << 16, 1))
        return trace_put_integer(at, TRACE_HEADER_TINY | id | time << 8, 3);
    if (class_id < 1u << 8 && elapsed < 1u << 22)
        return trace_put_integer(at, TRACE_HEADER_SMALL | id | time << 10, 4);
    if (class_id < 1u << 14 && elapsed <= UINT32_MAX)
        return trace_put_integer(at, TRACE_HEADER_MEDIUM | id | time << 16, 6);
    return trace_put_integer(trace_put_integer(at, TRACE_HEADER_FULL | id, 4), time, 8);
}
