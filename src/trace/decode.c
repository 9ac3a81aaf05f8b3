#include "trace/decode.h"

size_t measure_body_with_strings(const struct trace_class *class, const uint8_t *body, size_t size)
{
    size_t used = class->names_thread ? TRACE_THREAD_SIZE : 0;

    for (size_t i = 0; i < class->field_count; i++) {
        if (used >= size)
            return SIZE_MAX;
        if (class->fields[i].type != TRACE_STRING) {
            used += trace_type_size(class->fields[i].type);
            continue;
        }

        uint8_t state = body[used++];
        if (state == TRACE_STRING_UNREADABLE || state == TRACE_STRING_EMPTY)
            continue;

        const uint8_t *nul = memchr(body + used, 0, size - used);
        if (!nul || state > TRACE_STRING_CUT)
            return SIZE_MAX;
        used = nul + 1 - body;
    }
    return used;
}
