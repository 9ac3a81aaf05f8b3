#include "record/sample.h"

#include <inttypes.h>

#include "record/target.h"
#include "trace/decode.h"
#include "trace/reader.h"

enum {
    MAX_SHOWN = 60,
};

static void put_value(struct buf *out, enum trace_type type, const struct trace_value *value)
{
    if (value->state == TRACE_STRING_UNREADABLE)
        buf_puts(out, "<unreadable>");
    else if (type == TRACE_STRING)
        buf_printf(out, "%.*s%s", MAX_SHOWN, value->string,
                   value->state == TRACE_STRING_CUT || strlen(value->string) > MAX_SHOWN ? "<cut>"
                                                                                         : "");
    else if (type == TRACE_DOUBLE)
        buf_printf(out, "%f", value->real);
    else if (type == TRACE_POINTER)
        buf_printf(out, "0x%" PRIx64, value->unsigned_integer);
    else if (type >= TRACE_S8)
        buf_printf(out, "%" PRId64, value->signed_integer);
    else
        buf_printf(out, "%" PRIu64, value->unsigned_integer);
}

void sample_put(struct buf *out, const struct hit *hit)
{
    struct trace_field fields[CAPTURE_MAX_ARGUMENTS];
    struct trace_value values[CAPTURE_MAX_ARGUMENTS];
    struct trace_class class = {.fields = fields, .field_count = hit->target->plan.count};
    AUTO_BUF copy = {0};

    /* The program could change its bytes after they have been checked. */
    buf_append(&copy, hit->fields, hit->size);
    target_fields(hit->target, hit->unreadable, fields);
    buf_puts(out, hit->target->site->full_name);

    const uint8_t *bytes = (const uint8_t *)buf_text(&copy);
    if (!class.field_count || measure_body_with_strings(&class, bytes, hit->size) != hit->size)
        return;
    trace_event_values(&(struct trace_event){.class = &class, .fields = bytes}, values);
    for (size_t i = 0; i < class.field_count; i++) {
        buf_printf(out, "%s%s=", i ? ", " : "(", fields[i].name);
        put_value(out, fields[i].type, &values[i]);
    }
    buf_putc(out, ')');
}
