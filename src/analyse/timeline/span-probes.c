#include "analyse/timeline/span-probes.h"

#include "trace/text/describe.h"

/* Returns the probe that has the span's label, or NULL. */
static const struct span_probe *find_labelled(const struct timeline_span *span)
{
    const struct span_probe *probe = span->pair->label.begin ? &span->first : &span->last;

    return probe->role && probe->role->label_field ? probe : NULL;
}

bool span_put_label(struct buf *out, const struct timeline_span *span)
{
    const struct span_probe *probe = find_labelled(span);
    struct trace_value values[TRACE_MAX_FIELDS];

    if (!probe)
        return false;

    const struct trace_class *class = probe->role->class;
    unsigned field = probe->role->label_field - 1;
    trace_decode_fields(class, probe->fields, values);
    describe_raw_value(out, class->fields[field].type, &values[field]);
    return true;
}

bool span_label_is_text(const struct timeline_span *span)
{
    const struct span_probe *probe = find_labelled(span);

    return probe && probe->role->class->fields[probe->role->label_field - 1].type == TRACE_STRING;
}

const char *span_name(struct buf *scratch, const struct timeline_span *span)
{
    buf_truncate(scratch, 0);
    buf_puts(scratch, span->pair->name);
    buf_putc(scratch, ' ');
    return span_put_label(scratch, span) ? scratch->data : span->pair->name;
}

void span_probe_put_text(struct buf *out, const struct span_probe *probe)
{
    struct trace_value values[TRACE_MAX_FIELDS];

    if (!probe->role)
        return;
    trace_decode_fields(probe->role->class, probe->fields, values);
    describe_raw_fields(out, probe->role->class, values);
}

void span_probe_put_members(struct buf *out, const struct span_probe *probe,
                            uint64_t largest_number)
{
    struct trace_value values[TRACE_MAX_FIELDS];

    if (probe->role) {
        trace_decode_fields(probe->role->class, probe->fields, values);
        describe_args(out, probe->role->class, values, largest_number);
    }
}
