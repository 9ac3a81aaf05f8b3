#include "viewer/overview.h"

/*
 * Doubles the width of the bins until they reach this time. The width cannot be chosen in advance,
 * because an incomplete trace does not say where it ends.
 */
static void extend_to(struct overview *overview, uint64_t time)
{
    for (; time >> overview->bin_bits >= OVERVIEW_BINS; overview->bin_bits++) {
        for (enum event_category category = 0; category < CATEGORY_COUNT; category++) {
            uint64_t *counts = overview->counts[category];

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
    AUTO_FREE uint8_t *categories = xcalloc(schema->classes.count, sizeof *categories);
    VEC_EACH (class, &schema->classes)
        categories[(*class)->id] = event_category_of(*class, kernel_event_of(*class));
    extend_to(overview, trace_reader_end(reader));
    for (struct trace_event event; trace_read_event(reader, &event);) {
        extend_to(overview, event.time);
        overview->counts[categories[event.class->id]][event.time >> overview->bin_bits]++;
    }
    trace_reader_close(reader);
    return true;
}

void overview_put(const struct overview *overview, struct json *json)
{
    json_open(json, "overview", '{');
    json_number(json, "end", overview->end);
    json_number(json, "bin_width", UINT64_C(1) << overview->bin_bits);
    for (enum event_category category = 0; category < CATEGORY_COUNT; category++) {
        json_open(json, event_category_names[category], '[');
        for (size_t bin = 0; bin <= overview->end >> overview->bin_bits; bin++)
            json_number(json, NULL, overview->counts[category][bin]);
        json_close(json, ']');
    }
    json_close(json, '}');
}
