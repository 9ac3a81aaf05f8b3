#include "analyse/summary.h"

#include "base/json.h"

static void put_histogram(struct json *json, const struct distribution *durations)
{
    json_open(json, "histogram", '[');
    for (unsigned magnitude = magnitude_of(durations->min);
         durations->count && magnitude <= magnitude_of(durations->max); magnitude++) {
        json_open(json, NULL, '{');
        json_number(json, "from", magnitude_start(magnitude));
        json_number(json, "below", magnitude_start(magnitude + 1));
        json_number(json, "count", distribution_count_magnitude(durations, magnitude));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_times(struct json *json, const struct pair *pair, uint64_t count,
                      const struct span_times *times)
{
    json_string(json, "name", pair->name);
    json_number(json, "count", count);
    json_number(json, "total", times->total);
    json_number(json, "self", times->self);
}

static void put_figures(struct json *json, const struct span_figures *figures)
{
    const struct distribution *durations = &figures->durations;

    put_times(json, figures->pair, durations->count, &figures->times);
    if (durations->count) {
        json_number(json, "min", durations->min);
        json_real(json, "mean", distribution_mean(durations));
        json_number(json, "p50", distribution_percentile(durations, 500));
        json_number(json, "p90", distribution_percentile(durations, 900));
        json_number(json, "p99", distribution_percentile(durations, 990));
        json_number(json, "p999", distribution_percentile(durations, 999));
        json_number(json, "max", durations->max);
    }
    json_number(json, "unended", figures->unended);
    json_number(json, "unbegun", figures->unbegun);
    put_histogram(json, durations);
}

static void put_spans(struct json *json, const struct summary *summary)
{
    json_open(json, "spans", '[');
    VEC_EACH (figures, &summary->spans) {
        json_open(json, NULL, '{');
        put_figures(json, figures);
        json_string(json, "begin", figures->pair->begin);
        json_open(json, "ends", '[');
        VEC_EACH (end, &figures->pair->ends)
            json_string(json, NULL, *end);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_children(struct json *json, const char *key, const struct span_node *node)
{
    json_open(json, key, '[');
    VEC_EACH (child, &node->children) {
        json_open(json, NULL, '{');
        put_times(json, (*child)->pair, (*child)->count, &(*child)->times);
        put_children(json, "children", *child);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_count(struct json *json, const struct summary *summary, uint64_t count)
{
    json_number(json, "count", count);
    json_real(json, "rate", summary_rate(summary, count));
}

static void put_thread(struct json *json, const struct summary *summary,
                       const struct thread_summary *thread)
{
    json_open(json, NULL, '{');
    json_number(json, "pid", thread->key.pid);
    json_number(json, "tid", thread->key.tid);
    json_string(json, "process", thread->process);
    put_count(json, summary, thread->event_count);
    json_number(json, "lost", thread->lost);
    json_open(json, "spans", '[');
    VEC_EACH (owner, &thread->spans.pairs) {
        json_open(json, NULL, '{');
        put_figures(json, &(*owner)->figures);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void put_overview(struct json *json, const struct summary *summary)
{
    const struct trace_schema *schema = summary->selection->schema;

    json_optional(json, "command", trace_schema_property(schema, "command"));
    json_optional(json, "hostname", trace_schema_property(schema, "hostname"));
    json_number(json, "start", summary->start);
    json_number(json, "duration", summary->duration);
    json_boolean(json, "complete", schema->is_complete);
    put_count(json, summary, summary->event_count);
    json_number(json, "lost", summary->selection->lost);
    json_open(json, "events", '[');
    VEC_EACH (probe, &summary->table.probes) {
        json_open(json, NULL, '{');
        json_string(json, "name", (*probe)->name);
        put_count(json, summary, (*probe)->count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void summary_print_json(const struct summary *summary, FILE *stream)
{
    AUTO_BUF out = {0};
    struct json json = {.out = &out, .indent = true};

    json_open(&json, NULL, '{');
    put_overview(&json, summary);
    put_spans(&json, summary);
    put_children(&json, "nesting", &summary->tree.root);
    json_number(&json, "not_in_nesting", summary->tree.left_out);
    json_open(&json, "threads", '[');
    VEC_EACH (thread, &summary->threads) {
        put_thread(&json, summary, *thread);
        fputs(buf_text(&out), stream);
        buf_truncate(&out, 0);
    }
    json_close(&json, ']');
    json_close(&json, '}');
    fputs(buf_text(&out), stream);
}
