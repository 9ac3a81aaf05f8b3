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

size_t event_cursor_skip_repeats(struct event_cursor *cursor, const uint8_t *limit)
{
    const struct trace_class *class = cursor->class;
    const uint8_t *next = cursor->next;
    uint64_t time = cursor->time;
    uint32_t first_byte = TRACE_HEADER_TINY | class->id << 2;
    ptrdiff_t size = 3 + (ptrdiff_t) class->fixed_size;
    size_t count = 0;

    if (class->has_strings)
        return 0;
    for (; limit - next >= size && *next == first_byte; next += size, count++)
        time = extend_time(time, trace_get_integer(next + 1, 2), 16);
    cursor->next = next;
    cursor->time = time;
    return count;
}
