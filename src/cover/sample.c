#include "cover/sample.h"

#include "record/process/target.h"
#include "trace/decode.h"
#include "trace/text/describe.h"

enum {
    MAX_STRING_LENGTH = 60,
};

static void shorten_string(struct trace_value *value, struct arena *arena)
{
    if (strlen(value->string) <= MAX_STRING_LENGTH)
        return;
    value->string = arena_strndup(arena, value->string, MAX_STRING_LENGTH);
    value->state = TRACE_STRING_CUT;
}

void sample_put(struct buf *out, const struct hit *hit)
{
    struct trace_field fields[CAPTURE_MAX_ARGUMENTS];
    struct trace_value values[CAPTURE_MAX_ARGUMENTS];
    struct trace_class class = {.fields = fields, .field_count = hit->target->plan.count};
    struct arena arena = {0};
    AUTO_BUF copy = {0};

    /* The hit is in shared memory, where the program could change it after it has been checked. */
    buf_append(&copy, hit->fields, hit->size);
    target_fields(hit->target, hit->unreadable, fields);
    buf_puts(out, hit->target->site->full_name);

    const uint8_t *bytes = (const uint8_t *)buf_text(&copy);
    if (!class.field_count || measure_body_with_strings(&class, bytes, hit->size) != hit->size)
        return;
    trace_decode_fields(&class, bytes, values);
    for (size_t i = 0; i < class.field_count; i++)
        if (fields[i].type == TRACE_STRING)
            shorten_string(&values[i], &arena);
    buf_putc(out, '(');
    describe_raw_fields(out, &class, values);
    buf_putc(out, ')');
    arena_free(&arena);
}
