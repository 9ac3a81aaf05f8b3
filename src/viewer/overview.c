#include "viewer/overview.h"

#include "trace/kernel.h"

const char *const event_kind_names[KIND_COUNT] = {"probe", "kernel", "loss"};

enum event_kind event_kind_of(const struct trace_class *class)
{
    if (class->id == TRACE_LOSS_CLASS)
        return KIND_LOSS;
    return kernel_event_of(class) == NOT_A_KERNEL_EVENT ? KIND_PROBE : KIND_KERNEL;
}

/* An incomplete trace does not say where it ends, so the bins widen as it is read. */
static void reach(struct overview *overview, uint64_t time)
{
    for (; time >> overview->bin_bits >= OVERVIEW_BINS; overview->bin_bits++) {
        for (enum event_kind kind = 0; kind < KIND_COUNT; kind++) {
            uint64_t *counts = overview->counts[kind];

            for (size_t bin = 0; bin < OVERVIEW_BINS; bin++)
                counts[bin] = bin < OVERVIEW_BINS / 2 ? counts[2 * bin] + counts[2 * bin + 1] : 0;
        }
    }
    if (time > overview->end)
        overview->end = time;
}

bool overview_read(struct overview *overview, const char *path, struct error *error)
{
    struct trace_reader *reader = trace_reader_open(path, error);

    if (!reader)
        return false;

    const struct trace_schema *schema = trace_reader_schema(reader);
    AUTO_FREE uint8_t *kinds = xcalloc(schema->classes.count, sizeof *kinds);
    VEC_EACH (class, &schema->classes)
        kinds[(*class)->id] = event_kind_of(*class);
    reach(overview, trace_reader_end(reader));
    for (struct trace_event event; trace_read_event(reader, &event);) {
        reach(overview, event.time);
        overview->counts[kinds[event.class->id]][event.time >> overview->bin_bits]++;
    }
    trace_reader_close(reader);
    return true;
}

void overview_put(const struct overview *overview, struct json *json)
{
    json_open(json, "overview", '{');
    json_number(json, "end", overview->end);
    json_number(json, "bin_width", UINT64_C(1) << overview->bin_bits);
    for (enum event_kind kind = 0; kind < KIND_COUNT; kind++) {
        json_open(json, event_kind_names[kind], '[');
        for (size_t bin = 0; bin <= overview->end >> overview->bin_bits; bin++)
            json_number(json, NULL, overview->counts[kind][bin]);
        json_close(json, ']');
    }
    json_close(json, '}');
}
