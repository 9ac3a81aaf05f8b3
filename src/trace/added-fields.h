/* The string fields that the recorder may add after a probe's arguments. */
#pragma once

#include "base/text.h"
#include "trace/schema.h"

#define TRACE_STACK_FIELD "stack"
/* After a pointer's name, for the field that has the name of what it points at. */
#define TRACE_SYMBOL_SUFFIX "__symbol"

static inline bool trace_field_is_symbol_of(const struct trace_field *field,
                                            const struct trace_field *pointer)
{
    return pointer->type == TRACE_POINTER && field->type == TRACE_STRING &&
           text_starts_with(field->name, pointer->name) &&
           text_equal(field->name + strlen(pointer->name), TRACE_SYMBOL_SUFFIX);
}

/* Returns the field that people see for this one: its symbol, or itself. Both count from 0. */
static inline size_t trace_class_shown_field(const struct trace_class *class, size_t field)
{
    for (size_t i = field + 1; i < class->field_count; i++)
        if (trace_field_is_symbol_of(&class->fields[i], &class->fields[field]))
            return i;
    return field;
}
