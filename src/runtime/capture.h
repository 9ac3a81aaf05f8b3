/*
 * From a thread's registers to the fields of an event. The agent runs this on itself, and the
 * recorder on a thread that has stopped at a breakpoint.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "trace/event.h"

enum {
    SMALLEST_PAGE = 4096,
    CAPTURE_MAX_ARGUMENTS = 12,
    CAPTURE_MAX_STRING = 4096,
    CAPTURE_ANY_LENGTH = CAPTURE_MAX_STRING + 1, /* enough to see that a string must be cut */
    /* With room for a header, and for the stores that run past a field. */
    CAPTURE_MAX_PLAIN_SIZE = 32 + CAPTURE_MAX_ARGUMENTS * 8,
    CAPTURE_MAX_SIZE = 32 + CAPTURE_MAX_ARGUMENTS * (CAPTURE_MAX_STRING + 2),
};

enum capture_source {
    CAPTURE_NOTHING, /* an operand that we cannot evaluate */
    CAPTURE_VALUE,
    CAPTURE_MEMORY,
    CAPTURE_SURE_MEMORY, /* on the stack, or a variable: reading it cannot fault */
};

/* The value, or its address, is offset + (base & base_mask) + index * scale. */
struct capture_argument {
    int64_t offset;
    int8_t base_mask; /* 0 or -1 */
    uint8_t base;
    uint8_t index;
    uint8_t scale;
    uint8_t source;
    /* The same, if the operand has no index and is wanted as it stands; else CAPTURE_NOTHING. */
    uint8_t simple_source;
    uint8_t shift; /* 8 for %ah, %bh, %ch and %dh */
    uint8_t size;  /* of the operand */
    bool is_signed;
    bool is_single;          /* a float, to be widened to a double */
    uint8_t field_size;      /* 0 for a string */
    uint8_t length_argument; /* that holds a string's length, counted from 1; or 0 */
    uint16_t default_length; /* of a string, if that argument is missing or negative */
};

struct capture_plan {
    uint32_t site; /* the recorder's number for the site */
    uint32_t class_id;
    uint64_t semaphore; /* or 0 */
    uint64_t constants; /* its file's read-only data, which lasts as long as the site does */
    uint64_t constants_size;
    uint64_t stack_site;   /* its address, if each hit must wait while its stack is read; or 0 */
    uint32_t first_sharer; /* the first of the sites that share this semaphore */
    uint32_t sharers;
    uint32_t max_size;
    uint8_t count;
    uint8_t pointer_size;
    bool is_plain; /* every field is a register or a constant, as it stands */
    struct capture_argument arguments[CAPTURE_MAX_ARGUMENTS];
};

struct capture_memory {
    /* Returns how many bytes it could read. `is_sure` promises that all are readable. */
    size_t (*read)(const struct capture_memory *memory, void *to, uint64_t from, size_t size,
                   bool is_sure);
    int tid;
};

struct capture_values {
    uint64_t values[CAPTURE_MAX_ARGUMENTS];
    uint32_t unreadable; /* a bit for each number that could not be read */
};

void capture_values(const struct capture_plan *plan, const uint64_t *registers,
                    const struct capture_memory *memory, struct capture_values *values);

/* Returns the end of the fields. A number that could not be read becomes an unreadable string. */
uint8_t *capture_put_fields(uint8_t *at, const struct capture_plan *plan,
                            const struct capture_values *values,
                            const struct capture_memory *memory);

/*
 * The steps of a capture, for any way of reading memory. They are inlined, so that direct.c, which
 * names its readers, gets code with no indirect call.
 */

/* Reads a number of `argument->size` bytes into the low end of `value`. The rest may be anything.
 */
typedef bool capture_number_reader(void *memory, const struct capture_argument *argument,
                                   uint64_t address, uint64_t *value);

struct capture_text {
    size_t length; /* of what was copied, up to any NUL */
    bool has_ended;
};

/*
 * Copies some of `size` bytes that lie in one page, and may overwrite 7 more. A length of 0 with no
 * end means that they cannot be read.
 */
typedef struct capture_text capture_text_reader(void *memory, uint8_t *to, uint64_t from,
                                                size_t size);

TRACE_INLINE uint64_t capture_extend(uint64_t value, unsigned size, bool is_signed)
{
    unsigned unused = 64 - 8 * size;

    return is_signed ? (uint64_t)((int64_t)(value << unused) >> unused) : value << unused >> unused;
}

uint64_t capture_widen_float(uint32_t bits);

/* For an operand with no index: its address if it is in memory, and otherwise its value. */
TRACE_INLINE uint64_t capture_simple_place(const struct capture_argument *argument,
                                           const uint64_t *registers)
{
    return argument->offset + (registers[argument->base] & argument->base_mask);
}

/* Returns false if the argument cannot be read. */
TRACE_INLINE bool capture_value(const struct capture_argument *argument, const uint64_t *registers,
                                capture_number_reader *read, void *memory, uint64_t *result)
{
    uint64_t value =
        capture_simple_place(argument, registers) + registers[argument->index] * argument->scale;

    if (argument->source != CAPTURE_VALUE &&
        (argument->source == CAPTURE_NOTHING || !read(memory, argument, value, &value)))
        return false;
    value = capture_extend(value >> argument->shift, argument->size, argument->is_signed);
    *result = __builtin_expect(argument->is_single, 0) ? capture_widen_float(value) : value;
    return true;
}

/* The most bytes that a string has, if its length is the argument `length`. */
TRACE_INLINE uint64_t capture_limit(const struct capture_argument *string, uint64_t length)
{
    return (int64_t)length >= 0 ? length : string->default_length;
}

/*
 * The string ends at a NUL or after `limit` bytes. No read crosses a page, since the string may end
 * just before one that is not mapped.
 */
TRACE_INLINE uint8_t *capture_put_string(uint8_t *at, uint64_t address, uint64_t limit,
                                         capture_text_reader *read, void *memory)
{
    size_t wanted = limit < CAPTURE_ANY_LENGTH ? limit : CAPTURE_ANY_LENGTH;
    size_t length = 0;

    while (address && length < wanted) {
        size_t size = SMALLEST_PAGE - (address + length) % SMALLEST_PAGE;

        if (size > wanted - length)
            size = wanted - length;

        struct capture_text part = read(memory, at + 1 + length, address + length, size);
        length += part.length;
        if (part.has_ended)
            return trace_finish_string(at, length, true);
        if (!part.length)
            break;
    }
    if (length == CAPTURE_ANY_LENGTH)
        return trace_finish_string(at, CAPTURE_MAX_STRING, false);
    return trace_finish_string(at, length, length == limit);
}
