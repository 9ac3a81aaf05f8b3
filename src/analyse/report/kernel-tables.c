#include "analyse/report/kernel-tables.h"

#include <inttypes.h>

#include "base/order.h"
#include "trace/text/meanings.h"

enum {
    MAX_INDENTED_DEPTH = 16,
    BRIEF_SPLIT_PAIRS = 4,
};

#define UNKNOWN_FIGURE "?"

void add_thread_name(struct table *table, const struct summary *summary,
                     const struct thread_figures *thread)
{
    const char *name =
        summary->selection->scope.has_kernel ? thread->thread->name : thread->process;

    table_add(table, "%s %" PRIu32 "/%" PRIu32, *name ? name : "-", thread->thread->process->pid,
              thread->thread->tid);
}

static void add_time(struct table *table, bool is_known, uint64_t time)
{
    if (!is_known)
        table_add(table, UNKNOWN_FIGURE);
    else if (time == 0)
        table_add(table, "0");
    else
        table_add_duration(table, (double)time);
}

/*
 * STATE_RUNNING and STATE_WAITING are the only detail that some traces have. In a trace with more,
 * they hold just the time that could not be explained, and their labels say so.
 */
const char *label_state(const struct scope *scope, enum thread_state state, double probe_share)
{
    if (state == STATE_OWN_CODE && probe_share >= LARGE_PROBE_SHARE)
        return "in its own code and probes";
    if (state == STATE_RUNNING && scope->has_syscalls)
        return "running, in unknown code";
    if (state == STATE_WAITING && scope->has_wait_causes)
        return "waiting, for an unknown cause";
    return state_names[state].label;
}

/* Ends the current row with the total time, and adds a row for each state, longest first. */
static void add_shares(struct table *table, const struct scope *scope,
                       const struct time_split *split, double probe_share)
{
    struct time_split rest = *split;
    uint64_t total = split_total(split);

    add_time(table, true, total);
    table_end_row(table);
    for (;;) {
        enum thread_state longest = split_longest_state(&rest);

        if (rest.in[longest] == 0)
            return;

        double share = (double)rest.in[longest] / (double)total;
        table_add(table, "  %s", label_state(scope, longest, probe_share));
        add_time(table, true, rest.in[longest]);
        table_add(table, "%.1f%%", 100 * share);
        table_add_bar(table, share);
        rest.in[longest] = 0;
    }
}

static void start_shares(struct table *table, const char *heading)
{
    table_start(table, HEADINGS(heading, "TIME", "SHARE", ""));
    table->ends_with_text = true;
}

static void start_calls(struct table *table, const char *heading)
{
    table_start(table, HEADINGS(heading, "COUNT", "ERRORS", "TOTAL", "SCHEDULED", "MEAN"));
}

static void add_call(struct table *table, const struct scope *scope,
                     const struct call_figures *call)
{
    table_add(table, "%" PRIu64, call->count);
    table_add(table, "%" PRIu64, call->errors);
    add_time(table, true, call->total);
    add_time(table, scope->has_switches, call->scheduled);
    table_add_duration(table, (double)call->total / (double)call->count);
}

static void add_calls(struct table *table, const struct scope *scope, int indent,
                      const call_table *calls, size_t limit)
{
    struct call_figures rest = {0};

    for (size_t i = 0; i < calls->count; i++) {
        if (i >= limit) {
            call_figures_add(&rest, &calls->items[i]);
            continue;
        }
        table_add(table, "%*s%s", indent, "", calls->items[i].name);
        add_call(table, scope, &calls->items[i]);
    }
    if (rest.count) {
        table_add(table, "%*s(%zu more; see --calls)", indent, "", calls->count - limit);
        add_call(table, scope, &rest);
    }
}

/* A brief report about labelled spans has room for only the first pair's split. */
static size_t count_split_pairs(const struct summary *summary, const struct text_options *options)
{
    if (options->is_full || summary->featured.count == 0)
        return SIZE_MAX;
    return pair_has_label(summary->featured.items[0]->pair) ? 1 : BRIEF_SPLIT_PAIRS;
}

void print_span_splits(const struct summary *summary, const struct text_options *options,
                       FILE *stream)
{
    const struct scope *scope = &summary->selection->scope;
    size_t limit = count_split_pairs(summary, options), timed = 0;
    struct table shares, calls;

    start_shares(&shares, "TIME IN SPAN");
    start_calls(&calls, "SYSTEM CALL BY SPAN");
    VEC_EACH (each, &summary->featured) {
        const struct span_figures *span = *each;
        uint64_t count = span->durations.count, start = span->longest_start;
        double probe_share = span_figures_probe_share(span);

        if (count == 0)
            continue;

        bool has_room = timed++ < limit;
        if (span->calls.count && (has_room || options->calls.is_asked)) {
            table_add(&calls, "%s", span->pair->name);
            table_end_row(&calls);
            add_calls(&calls, scope, 2, &span->calls, options->calls.rows);
        }
        if (!has_room || !scope->has_switches)
            continue;
        table_add(&shares, count > 1 ? "%s, all %" PRIu64 : "%s", span->pair->name, count);
        add_shares(&shares, scope, &span->split, probe_share);
        if (options->is_full && count > 1 && !span->pair->doubt) {
            table_add(&shares, "%s, the longest, at %" PRIu64 ".%06" PRIu64, span->pair->name,
                      start / NANOSECONDS_PER_SECOND, start % NANOSECONDS_PER_SECOND / 1000);
            add_shares(&shares, scope, &span->longest_split, probe_share);
        }
    }
    table_finish(&shares, stream);
    if (scope->has_switches)
        print_left_out(limit, timed, "--full", stream);
    table_finish(&calls, stream);
}

/* The columns of time by state. A rare one is shown only if some time was spent in its state. */
static const struct column {
    const char *heading;
    enum thread_state state; /* here STATE_KERNEL means the sum of all kernel states */
    bool is_rare;
} columns[] = {
    {"OWN CODE", STATE_OWN_CODE, false}, {"KERNEL", STATE_KERNEL, false},
    {"EITHER", STATE_RUNNING, true},     {"CPU WAIT", STATE_CPU_WAIT, false},
    {"I/O WAIT", STATE_IO_WAIT, false},  {"ASLEEP", STATE_ASLEEP, false},
    {"BLOCKED", STATE_BLOCKED, true},    {"STOPPED", STATE_STOPPED, true},
    {"RECORDER", STATE_RECORDER, true},  {"OTHER WAIT", STATE_WAITING, true},
    {"UNKNOWN", STATE_UNKNOWN, true},
};

static bool is_shown(const struct summary *summary, const struct column *column)
{
    if (column->state == STATE_RUNNING && !summary->selection->scope.has_syscalls)
        return false;
    return !column->is_rare || summary->usage.time.in[column->state];
}

static void start_splits(struct table *table, const struct summary *summary, const char *heading)
{
    const char *headings[COUNT_OF(columns) + 4] = {heading, "TOTAL", "SCHEDULED"};
    size_t count = 3;

    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (is_shown(summary, &columns[i]))
            headings[count++] = columns[i].heading;
    table_start(table, headings);
}

static void add_split(struct table *table, const struct summary *summary,
                      const struct time_split *split)
{
    const struct scope *scope = &summary->selection->scope;

    add_time(table, true, split_total(split));
    add_time(table, scope->has_switches, split_scheduled(split));
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        enum thread_state state = columns[i].state;

        if (is_shown(summary, &columns[i]))
            add_time(table, scope->has_state[state],
                     state == STATE_KERNEL ? split_kernel(split) : split->in[state]);
    }
}

static void add_process_name(struct table *table, const struct process_summary *summary,
                             size_t depth)
{
    const struct recorded_process *process = summary->process;
    AUTO_BUF text = {0};

    buf_printf(&text, "%*s%s %" PRIu32,
               2 * (int)(depth < MAX_INDENTED_DEPTH ? depth : MAX_INDENTED_DEPTH), "",
               *process->name ? process->name : "-", process->pid);
    if (summary->thread_count > 1)
        buf_printf(&text, ", %zu threads", summary->thread_count);
    if (process->has_exited && process->status > 0) {
        buf_puts(&text, ", ");
        if (!meaning_put(&text, MEANS_STATUS, process->status))
            buf_puts(&text, "killed");
    }
    table_add(table, "%s", text.data);
}

static int compare_processes(const void *left, const void *right)
{
    const struct process_summary *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers(split_scheduled(&b->usage.time), split_scheduled(&a->usage.time))
               ?: compare_numbers(split_total(&b->usage.time), split_total(&a->usage.time))
               ?: compare_numbers(a->process->index, b->process->index);
}

static bool has_run(const struct process_summary *process)
{
    return split_scheduled(&process->usage.time) > 0;
}

/* Returns a flag for each process's index, set for the busiest processes and their ancestors. */
static bool *choose_processes(const struct summary *summary, size_t limit)
{
    VEC(const struct process_summary *) busiest = {0};
    bool *is_chosen = xcalloc(summary->timeline.tasks->processes.count, sizeof *is_chosen);

    VEC_EACH (process, &summary->processes)
        VEC_PUSH(&busiest, *process);
    VEC_SORT(&busiest, compare_processes);
    /* If not all processes fit, leave out those that never ran, as most of a whole system's do. */
    if (busiest.count > limit && has_run(busiest.items[0]))
        while (limit > 1 && !has_run(busiest.items[limit - 1]))
            limit--;
    for (size_t i = 0; i < busiest.count && i < limit; i++)
        for (const struct process_summary *at = busiest.items[i];
             at && !is_chosen[at->process->index]; at = at->parent)
            is_chosen[at->process->index] = true;
    VEC_FREE(&busiest);
    return is_chosen;
}

static void print_processes(const struct summary *summary, const bool *is_chosen, FILE *stream)
{
    struct time_split rest = {0};
    size_t rest_count = 0;
    struct table table;

    start_splits(&table, summary, "PROCESS");
    VEC_EACH (process, &summary->processes) {
        if (is_chosen[(*process)->process->index]) {
            add_process_name(&table, *process, (*process)->depth);
            add_split(&table, summary, &(*process)->usage.time);
        } else {
            split_add(&rest, &(*process)->usage.time);
            rest_count++;
        }
    }
    if (rest_count) {
        table_add(&table, "(%zu more; see --processes)", rest_count);
        add_split(&table, summary, &rest);
    }
    if (summary->processes.count > 1) {
        table_add(&table, "(all)");
        add_split(&table, summary, &summary->usage.time);
    }
    table_finish(&table, stream);
}

static void print_threads(const struct summary *summary, size_t limit, FILE *stream)
{
    struct table table;

    if (summary->threads.count == summary->processes.count)
        return;
    start_splits(&table, summary, "TIME BY THREAD");
    for (size_t i = 0; i < summary->threads.count && i < limit; i++) {
        add_thread_name(&table, summary, summary->threads.items[i]);
        add_split(&table, summary, &summary->threads.items[i]->time);
    }
    table_finish(&table, stream);
    print_left_out(limit, summary->threads.count, "--threads", stream);
}

static void print_calls(const struct summary *summary, const bool *is_chosen,
                        const struct text_options *options, FILE *stream)
{
    size_t limit = options->calls.rows;
    const struct scope *scope = &summary->selection->scope;
    struct table table;

    start_calls(&table, "SYSTEM CALL");
    add_calls(&table, scope, 0, &summary->usage.calls, limit);
    table_finish(&table, stream);
    if (summary->processes.count < 2 || !options->calls.is_asked)
        return;
    start_calls(&table, "SYSTEM CALL BY PROCESS");
    VEC_EACH (process, &summary->processes) {
        if (!is_chosen[(*process)->process->index] || (*process)->usage.calls.count == 0)
            continue;
        add_process_name(&table, *process, 0);
        table_end_row(&table);
        add_calls(&table, scope, 2, &(*process)->usage.calls, limit);
    }
    table_finish(&table, stream);
}

void print_task_splits(const struct summary *summary, const struct text_options *options,
                       FILE *stream)
{
    const struct scope *scope = &summary->selection->scope;
    AUTO_FREE bool *is_chosen = choose_processes(summary, options->processes.rows);

    /* Percentages are useful only for a single thread: summed over many, most time is sleep. */
    if (summary->threads.count == 1 && scope->has_switches) {
        const struct thread_figures *thread = summary->threads.items[0];
        uint64_t scheduled = split_scheduled(&thread->time);
        double cost = (double)thread->spans.probe_cost.total;
        struct table shares;

        start_shares(&shares, "TIME IN THREAD");
        add_thread_name(&shares, summary, thread);
        add_shares(&shares, scope, &thread->time, scheduled ? cost / (double)scheduled : 0);
        table_finish(&shares, stream);
    }
    print_processes(summary, is_chosen, stream);
    print_threads(summary, options->threads.rows, stream);
    print_calls(summary, is_chosen, options, stream);
}
