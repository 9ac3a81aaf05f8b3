#include "analyse/report/summary-json.h"

#include "analyse/timeline/span-probes.h"
#include "base/json.h"
#include "trace/text/drain.h"

static void put_gaps(struct json *json, const struct selection *selection)
{
    json_open(json, "gaps", '[');
    VEC_EACH (gap, &selection->gaps) {
        json_open(json, NULL, '{');
        json_number(json, "start", gap->from);
        json_number(json, "duration", gap->to - gap->from);
        json_close(json, '}');
    }
    json_close(json, ']');
}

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

static void put_if_known(struct json *json, const char *key, bool is_known, uint64_t value)
{
    if (is_known)
        json_number(json, key, value);
    else
        json_string(json, key, NULL);
}

static void put_split(struct json *json, const char *key, const struct scope *scope,
                      const struct time_split *split)
{
    json_open(json, key, '{');
    json_number(json, "total", split_total(split));
    put_if_known(json, "scheduled", scope->has_switches, split_scheduled(split));
    put_if_known(json, "kernel", scope->has_state[STATE_KERNEL], split_kernel(split));
    for (size_t i = 0; i < STATE_COUNT; i++)
        put_if_known(json, state_names[i].key, scope->has_state[i], split->in[i]);
    json_close(json, '}');
}

static void put_calls(struct json *json, const struct scope *scope, const call_table *calls)
{
    if (!scope->has_syscalls) {
        json_string(json, "syscalls", NULL);
        return;
    }
    json_open(json, "syscalls", '[');
    VEC_EACH (call, calls) {
        json_open(json, NULL, '{');
        json_string(json, "name", call->name);
        json_number(json, "count", call->count);
        json_number(json, "errors", call->errors);
        json_number(json, "total", call->total);
        put_if_known(json, "scheduled", scope->has_switches, call->scheduled);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_usage(struct json *json, const struct scope *scope,
                      const struct kernel_usage *usage)
{
    put_split(json, "time", scope, &usage->time);
    put_if_known(json, "faults", scope->has_faults, usage->counts.faults);
    put_if_known(json, "major_faults", scope->has_faults, usage->counts.major_faults);
    put_if_known(json, "waits", scope->has_switches, usage->counts.waits);
    put_if_known(json, "preemptions", scope->has_switches, usage->counts.preemptions);
    put_calls(json, scope, &usage->calls);
}

/* The distribution must not be empty. */
static void put_durations(struct json *json, const struct distribution *durations)
{
    json_number(json, "min", durations->min);
    json_real(json, "mean", distribution_mean(durations));
    json_number(json, "p50", distribution_percentile(durations, 500));
    json_number(json, "p90", distribution_percentile(durations, 900));
    json_number(json, "p99", distribution_percentile(durations, 990));
    json_number(json, "p999", distribution_percentile(durations, 999));
    json_number(json, "max", durations->max);
}

static void put_figures(struct json *json, const struct scope *scope,
                        const struct span_figures *figures)
{
    static const struct distribution none;
    const struct distribution *durations = figures->pair->doubt ? &none : &figures->durations;

    put_times(json, figures->pair, figures->durations.count, &figures->times);
    if (durations->count) {
        put_durations(json, durations);
        json_number(json, "max_start", figures->longest_start);
        if (scope->has_kernel)
            put_split(json, "max_time", scope, &figures->longest_split);
    }
    if (scope->has_kernel) {
        put_split(json, "time", scope, &figures->split);
        put_calls(json, scope, &figures->calls);
    }
    json_number(json, "aborted", figures->aborted);
    json_number(json, "unended", figures->unended);
    json_number(json, "unbegun", figures->unbegun);
    put_histogram(json, durations);
}

static void put_group(struct json *json, const struct span_group *group)
{
    json_open(json, NULL, '{');
    json_string(json, "label", group->label);
    json_number(json, "count", group->durations.count);
    json_number(json, "total", group->times.total);
    json_number(json, "self", group->times.self);
    put_durations(json, &group->durations);
    if (group->label)
        json_number(json, "max_start", group->longest_start);
    json_number(json, "uncounted", group->uncounted);
    json_close(json, '}');
}

static void put_groups(struct json *json, const struct span_groups *groups)
{
    json_open(json, "groups", '[');
    VEC_EACH (group, &groups->named)
        put_group(json, *group);
    if (groups->others.durations.count)
        put_group(json, &groups->others);
    json_close(json, ']');
}

static void put_arguments(struct json *json, const char *key, const struct span_probe *probe)
{
    json_open(json, key, '{');
    span_probe_put_members(json->out, probe, UINT64_MAX);
    json_close(json, '}');
}

/* The members that every single span has. */
static void put_beginning(struct json *json, const struct timeline_span *span)
{
    AUTO_BUF label = {0};

    json_number(json, "start", span->start);
    if (span_put_label(&label, span))
        json_string(json, "label", buf_text(&label));
    put_arguments(json, "args", &span->first);
}

static void put_wait(struct json *json, const struct span_wait *wait)
{
    json_open(json, "longest_wait", '{');
    json_number(json, "duration", wait->duration);
    json_string(json, "state", state_names[wait->state].key);
    json_number(json, "waker_pid", wait->waker->process->pid);
    json_number(json, "waker_tid", wait->waker->tid);
    json_string(json, "waker_name", wait->waker->process->name);
    json_close(json, '}');
}

static void put_inside(struct json *json, const struct timeline_span *inside)
{
    json_open(json, "inside", '{');
    json_string(json, "name", inside->pair->name);
    json_number(json, "duration", inside->end - inside->start);
    json_number(json, "self", inside->self);
    put_beginning(json, inside);
    if (inside->longest_wait.duration)
        put_wait(json, &inside->longest_wait);
    json_close(json, '}');
}

static void put_single_spans(struct json *json, const char *key, const struct scope *scope,
                             const struct longest_spans *list)
{
    json_open(json, key, '[');
    VEC_EACH (each, &list->spans) {
        const struct timeline_span *span = *each;

        json_open(json, NULL, '{');
        json_number(json, span->has_end || span->is_aborted ? "duration" : "age",
                    span->end - span->start);
        json_number(json, "pid", span->thread->process->pid);
        json_number(json, "tid", span->thread->tid);
        put_beginning(json, span);
        if (span->has_end) {
            json_number(json, "end_tid", span->end_thread->tid);
            put_arguments(json, "end_args", &span->last);
        } else if (span->superseded_at) {
            json_number(json, "superseded_after", span->superseded_at - span->start);
        }
        if (span->inside)
            put_inside(json, span->inside);
        if (span->longest_wait.duration)
            put_wait(json, &span->longest_wait);
        if (span->split)
            put_split(json, "time", scope, span->split);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_pairing(struct json *json, const struct pair *pair)
{
    static const char *const sources[] = {
        [KEY_FROM_TAG] = "tag", [KEY_FROM_OPTION] = "option", [KEY_INFERRED] = "inferred"};
    AUTO_BUF key = {0};

    if (pair->key.begin)
        pair_argument_put(&key, &pair->key);
    json_string(json, "key", key.data);
    json_string(json, "key_source", sources[pair->key_source]);
    json_string(json, "by", pair->label.begin ?: pair->label.end);
    json_string(json, "doubt", pair->doubt);
}

static void put_details(struct json *json, const struct summary *summary, const struct pair *pair)
{
    static const struct span_details none;
    const struct span_details *details = pair->doubt ? &none : summary_details(summary, pair);

    put_groups(json, &details->groups);
    put_single_spans(json, "slowest", &summary->selection->scope, &details->slowest);
    put_single_spans(json, "longest_aborted", &summary->selection->scope, &details->aborted);
    put_single_spans(json, "oldest_unended", &summary->selection->scope, &details->unended);
}

static void put_spans(struct json *json, const struct summary *summary)
{
    json_open(json, "spans", '[');
    VEC_EACH (figures, &summary->spans) {
        json_open(json, NULL, '{');
        put_figures(json, &summary->selection->scope, figures);
        json_string(json, "begin", figures->pair->begin);
        json_strings(json, "ends", &figures->pair->ends);
        if (summary_knows_probe_costs(summary))
            json_real(json, "probe_share", span_figures_probe_share(figures));
        else
            json_string(json, "probe_share", NULL);
        put_pairing(json, figures->pair);
        put_details(json, summary, figures->pair);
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
                       const struct thread_figures *thread)
{
    const struct scope *scope = &summary->selection->scope;

    json_open(json, NULL, '{');
    json_number(json, "index", thread->thread->index);
    json_number(json, "pid", thread->thread->process->pid);
    json_number(json, "tid", thread->thread->tid);
    json_string(json, "process", thread->process);
    put_count(json, summary, thread->event_count);
    json_number(json, "lost", thread->lost);
    if (scope->has_kernel) {
        json_number(json, "process_index", thread->thread->process->index);
        json_string(json, "name", thread->thread->name);
        json_number(json, "start", thread->start);
        json_number(json, "end", thread->end);
        put_usage(json, scope, &(struct kernel_usage){thread->time, thread->counts, thread->calls});
    }
    json_open(json, "spans", '[');
    VEC_EACH (owner, &thread->spans.pairs) {
        json_open(json, NULL, '{');
        put_figures(json, scope, &(*owner)->figures);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void put_process(struct json *json, const struct scope *scope,
                        const struct process_summary *summary)
{
    const struct recorded_process *process = summary->process;

    json_open(json, NULL, '{');
    json_number(json, "index", process->index);
    put_if_known(json, "parent", summary->parent,
                 summary->parent ? summary->parent->process->index : 0);
    json_number(json, "depth", summary->depth);
    json_number(json, "pid", process->pid);
    json_string(json, "name", process->name);
    json_optional(json, "command", process->command);
    json_number(json, "start", summary->start);
    json_number(json, "end", summary->end);
    if (process->has_exited)
        put_if_known(json, "status", process->status >= 0, process->status);
    put_usage(json, scope, &summary->usage);
    json_close(json, '}');
}

static void put_kernel(struct json *json, const struct summary *summary)
{
    const struct trace_schema *schema = summary->selection->schema;
    const struct scope *scope = &summary->selection->scope;

    json_open(json, "kernel", '{');
    json_strings(json, "groups", &scope->groups);
    json_optional(json, "scope", trace_schema_property(schema, "kernel_scope"));
    json_optional(json, "source", trace_schema_property(schema, "kernel_source"));
    json_optional(json, "release", trace_schema_property(schema, "kernel_release"));
    json_optional(json, "missing", trace_schema_property(schema, "kernel_missing"));
    put_if_known(json, "cpus", scope->cpu_count, scope->cpu_count);
    put_if_known(json, "idle", scope->has_idle_time, summary->timeline.idle_time);
    put_if_known(json, "busy", scope->has_idle_time, summary->timeline.busy_time);
    json_strings(json, "notes", &summary->notes);
    put_usage(json, scope, &summary->usage);
    json_close(json, '}');
}

static void put_overview(struct json *json, const struct summary *summary)
{
    const struct trace_schema *schema = summary->selection->schema;

    json_optional(json, "command", trace_schema_property(schema, "command"));
    json_optional(json, "hostname", trace_schema_property(schema, "hostname"));
    json_number(json, "start", summary->start);
    json_number(json, "end", summary->start + summary->duration);
    json_number(json, "duration", summary->duration);
    json_boolean(json, "complete", schema->is_complete);
    put_count(json, summary, summary->event_count);
    json_number(json, "lost", summary->selection->lost);
    if (summary->selection->gaps.count)
        put_gaps(json, summary->selection);
    json_open(json, "events", '[');
    VEC_EACH (probe, &summary->timeline.table.probes) {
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
    put_children(&json, "nesting", &summary->timeline.tree.root);
    json_number(&json, "not_in_nesting", summary->timeline.tree.left_out);
    if (summary->selection->scope.has_kernel) {
        put_kernel(&json, summary);
        json_open(&json, "processes", '[');
        VEC_EACH (process, &summary->processes) {
            put_process(&json, &summary->selection->scope, *process);
            buf_drain(&out, stream);
        }
        json_close(&json, ']');
    }
    json_open(&json, "threads", '[');
    VEC_EACH (thread, &summary->threads) {
        put_thread(&json, summary, *thread);
        buf_drain(&out, stream);
    }
    json_close(&json, ']');
    json_close(&json, '}');
    buf_drain(&out, stream);
}
