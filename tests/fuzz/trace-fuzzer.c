/*
 * libFuzzer's entry to the trace reader, dump, report and export, and to the writer's check of a
 * buffer. The input is the metadata and then up to three data files, with "|FILE|" between them.
 * The files go in the current directory.
 */
#include <assert.h>
#include <string.h>
#include <sys/stat.h>

#include "analyse/export/csv.h"
#include "analyse/export/dump.h"
#include "analyse/export/folded.h"
#include "analyse/export/perfetto.h"
#include "analyse/report/summary-json.h"
#include "analyse/report/summary-text.h"
#include "base/printable.h"
#include "trace/packet.h"
#include "trace/writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char separator[] = "|FILE|";
static const char *const names[] = {"in/metadata", "in/events-0", "in/events-1", "in/events-2"};

struct part {
    const uint8_t *bytes;
    size_t size;
};

static void lay_out(const uint8_t *data, const uint8_t *end, struct part *parts)
{
    mkdir("in", 0700);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const uint8_t *stop = memmem(data, end - data, separator, strlen(separator));
        FILE *file = fopen(names[i], "w");

        parts[i] = (struct part){data, (stop ?: end) - data};
        assert(file && fwrite(data, 1, parts[i].size, file) == parts[i].size && !fclose(file));
        data = stop ? stop + strlen(separator) : end;
    }
}

static uint64_t count_in_order(struct selection *selection)
{
    uint64_t count = 0, time = 0;

    for (struct trace_event event; selection_next(selection, &event); time = event.time) {
        assert(event.time >= time);
        count += event.class->id != TRACE_LOSS_CLASS;
    }
    return count;
}

static __typeof__(export_csv) *const exports[] = {export_perfetto, export_folded, export_csv};

/* Of dump with these options, or if there are none, of export in this format. */
static void check_text(const struct filter *filter, const struct dump_options *options,
                       size_t format)
{
    AUTO_ERROR error = {0};
    AUTO_FREE char *text = NULL;
    struct selection selection;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    assert(selection_open(&selection, "in", filter, &error));
    if (options)
        dump_events(&selection, options, stream);
    else
        assert(exports[format](&selection, &(struct span_options){0}, stream, &error));
    selection_close(&selection);
    fclose(stream);
    for (size_t i = 0; i < size; i += printable_length(text + i) ?: 1)
        assert(text[i] == '\n' || printable_length(text + i));
}

static void check_interval(void *context, const struct timeline_interval *interval)
{
    const struct timeline *timeline = context;
    const struct thread_figures *figures = timeline->threads.items[interval->thread->index];

    assert(timeline->window.from <= interval->start && interval->start < interval->end &&
           interval->end <= timeline->window.to && interval->end <= figures->end);
}

static void check_thread(const struct summary *summary, const struct thread_figures *thread)
{
    bool has_kernel = summary->selection->scope.has_kernel;

    assert(split_total(&thread->time) <= thread->end - thread->start &&
           thread->end - thread->start <= summary->duration);
    VEC_EACH (call, &thread->calls)
        assert(call->scheduled <= call->total && call->total <= summary->duration);
    VEC_EACH (pair, &thread->spans.pairs) {
        const struct span_figures *figures = &(*pair)->figures;

        assert(figures->times.self <= figures->times.total &&
               figures->times.total <= summary->duration);
        assert(split_total(&figures->split) == (has_kernel ? figures->times.total : 0));
    }
}

static void check_report(const struct filter *filter, uint64_t count)
{
    AUTO_ERROR error = {0};
    struct selection selection;
    struct summary summary = {0};
    const struct span_options options = {.sums_labels = true, .slowest = 3};
    const struct timeline_observer observer = {&summary.timeline, .interval = check_interval};
    const struct text_limit limit = {3, true};
    const struct text_options text = {count % 2, limit, limit, limit, limit, limit};
    FILE *stream = fopen("/dev/null", "w");

    assert(selection_open(&selection, "in", filter, &error));
    assert(summarise(&summary, &selection, &options, &observer, &error));
    assert(summary.event_count == count);
    VEC_EACH (thread, &summary.threads)
        check_thread(&summary, *thread);
    summary_print_text(&summary, &summary, &text, stream);
    summary_print_json(&summary, stream);
    summary_free(&summary);
    selection_close(&selection);
    fclose(stream);
}

/* Whatever a traced program leaves in its buffer, the trace is sound. */
static void check_writer(const struct trace_schema *schema, struct part part)
{
    const struct trace_clock clock = {"fuzz", NANOSECONDS_PER_SECOND, 0, 0};
    AUTO_ERROR error = {0};
    struct trace_writer *writer = trace_writer_create("out", true, &clock, &error);
    struct selection selection;
    uint64_t time = 0;
    uint32_t id;

    for (size_t i = 1; i < schema->classes.count; i++)
        assert(trace_writer_add_class(writer, schema->classes.items[i], &id, &error));
    if (part.size > PACKET_HEADER_SIZE)
        assert(trace_write_events(writer, &(struct trace_origin){0}, &time,
                                  part.bytes + PACKET_HEADER_SIZE, part.size - PACKET_HEADER_SIZE,
                                  &error) != TRACE_FAILED);

    uint64_t count = trace_writer_totals(writer).events;
    struct filter all = FILTER_NONE;
    assert(trace_writer_finish(writer, 0, &error));
    assert(selection_open(&selection, "out", &all, &error));
    assert(count_in_order(&selection) == count && trace_reader_check(selection.reader, &error));
    selection_close(&selection);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ERROR error = {0};
    struct filter filter = size % 4 ? FILTER_NONE : (struct filter){.from = 1200, .to = 9000000};
    struct part parts[COUNT_OF(names)];
    struct selection selection;

    if (size % 5 == 0)
        filter.processes = (string_list){(const char *[]){"a*"}, 1, 1};
    lay_out(data, data + size, parts);
    if (!selection_open(&selection, "in", &filter, &error)) {
        assert(error.place && error.message);
        return 0;
    }
    check_report(&filter, count_in_order(&selection));
    check_text(&filter, &(struct dump_options){size % 2, size % 3}, 0);
    check_text(&filter, NULL, size % COUNT_OF(exports));
    check_writer(selection.schema, parts[1]);
    selection_close(&selection);
    return 0;
}
