/* Decodes the values in an event's fields. */
#pragma once

#include "trace/event.h"
#include "trace/schema.h"

/* The field's type says which member of the union is set. */
struct trace_value {
    union {
        uint64_t unsigned_integer; /* also holds a pointer */
        int64_t signed_integer;
        double real;
        const char *string; /* points into the event's bytes */
    };
    enum trace_string_state state; /* TRACE_STRING_WHOLE if the field is not a string */
    uint32_t length;               /* of a string */
};

/*
 * Fills in one value for each field of the class. The bytes must have been checked already, by the
 * trace reader or with measure_body_with_strings().
 */
void trace_decode_fields(const struct trace_class *class, const uint8_t *bytes,
                         struct trace_value *values);

/* Decodes a single integer field, counted from 0. No string field may come before it. */
uint64_t trace_decode_number(const struct trace_class *class, const uint8_t *bytes, size_t field);
