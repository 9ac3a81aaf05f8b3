#include "analyse/timeline/span-probes.h"

#include "trace/text/describe.h"

bool span_put_label(struct buf *out, const struct timeline_span *span)
{
    const struct span_probe *probe = span->pair->label.begin ? &span->first : &span->last;
    struct trace_value values[TRACE_MAX_FIELDS];

    if (!probe->role || !probe->role->label_field)
        return false;

    const struct trace_class *class = probe->role->class;
    unsigned field = probe->role->label_field - 1;
    trace_decode_fields(class, probe->fields, values);
    describe_raw_value(out, class->fields[field].type, &values[field]);
    return true;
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
