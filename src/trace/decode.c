#include "trace/decode.h"

size_t measure_body_with_strings(const struct trace_class *class, const uint8_t *body, size_t size)
{
    size_t used = class->names_thread ? TRACE_THREAD_SIZE : 0;

    for (size_t i = 0; i < class->field_count; i++) {
        enum trace_type type = class->fields[i].type;

        used = type == TRACE_STRING ? skip_string(body, used, size) : used + trace_type_size(type);
    }
    return used;
}
