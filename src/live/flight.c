#include "live/flight.h"

#include <signal.h>

#include "analyse/timeline/time-window.h"
#include "live/worker-exits.h"
#include "record/session/guardian.h"
#include "trace/marks.h"

enum {
    /* Of --max-size, for the marks of one poll and for what the metadata gains at the end. */
    RESERVE = 16 * 1024,
    /*
     * No buffer is emptied during a write, so a large ring that went out at once would hold up the
     * program. Each poll writes this much more than has arrived.
     */
    CATCH_UP_SIZE = 8 << 20,
};

static const struct rule size_limit = {"size-limit", SEVERITY_WARNING, "The trace was full",
                                       "raise --max-size, or choose fewer --probes"};

/* All times are in ticks. */
struct flight {
    const struct flight_options *options;
    struct output *output;
    struct backlog backlog;
    struct triggers triggers;
    bool watches_exits; /* crashes matter, and the kernel's events do not show them */
    struct worker_exits exits;
    uint64_t window_start;
    uint64_t window_end; /* events from this time on are not in the latest window */
    uint64_t written_until;
    uint64_t signal_time; /* of a SIGUSR2 that has yet to open a window, or 0 */
    bool has_checked_names;
    bool has_stopped; /* the trace is full, or an option is wrong */
    struct error *error;
};

static void read_more(void *context, uint64_t limit)
{
    struct flight *flight = context;

    if (!flight->has_stopped)
        flight->has_stopped =
            !triggers_read(&flight->triggers, &flight->backlog, limit, flight->error);
}

static void watch_process(void *context, const struct trace_origin *origin)
{
    worker_exits_watch(&((struct flight *)context)->exits, (pid_t)origin->pid);
}

static void take_exit(void *context, pid_t pid, int status)
{
    struct flight *flight = context;

    triggers_take_exit(&flight->triggers, pid, status, clock_ticks(flight->output->clock));
}

static void take_own_exit(void *context, pid_t pid, int status)
{
    struct flight *flight = context;

    if (flight->watches_exits)
        worker_exits_take(&flight->exits, pid, status);
}

static void start(void *context, struct output *output, bool has_exit_statuses)
{
    struct flight *flight = context;
    const struct flight_options *options = flight->options;

    flight->output = output;
    flight->watches_exits = options->ring_size && !has_exit_statuses;
    backlog_start(&flight->backlog, output);
    if (options->conditions.count)
        flight->backlog.read_more = read_more;
    if (flight->watches_exits)
        flight->backlog.note_origin = watch_process;
    flight->backlog.context = flight;
    triggers_start(&flight->triggers, &options->conditions, &options->spans,
                   flight->backlog.schema);
    flight->window_end = options->ring_size ? output->clock->start_ticks : UINT64_MAX;
    flight->written_until = output->clock->start_ticks;
}

/* Returns how many more bytes the data files may take. */
static uint64_t find_room(const struct flight *flight)
{
    uint64_t used = trace_writer_size(flight->output->writer) + RESERVE;

    if (!flight->options->max_size)
        return UINT64_MAX;
    return flight->options->max_size - time_earlier(used, flight->options->max_size);
}

/* Makes the window reach `end`, after a gap if the ring has dropped events since the last one. */
static void open_window(struct flight *flight, uint64_t end)
{
    struct backlog *backlog = &flight->backlog;
    struct output *output = flight->output;

    if (backlog->horizon > flight->window_end) {
        backlog_cut_at_horizon(backlog);
        trace_write_gap(output->writer, flight->window_end, backlog->horizon, backlog->dropped,
                        &output->failure);
        backlog->dropped = 0;
        flight->window_start = flight->written_until = backlog->horizon;
        output->wants_snapshot = true;
    }
    flight->window_end = time_later(flight->window_end, end);
}

static void announce(const struct flight *flight, const struct trigger *trigger)
{
    const struct trace_clock *clock = &flight->backlog.schema->clock;
    double seconds = (double)(trigger->first_time - clock->start_ticks) / (double)clock->frequency;
    AUTO_FREE char *message = xasprintf("trigger at %.3f s: %s: %s", seconds,
                                        trigger->condition.text, buf_text(&trigger->detail));
    bool lacks_beginning = trigger->span_start && trigger->span_start < flight->window_start;

    diagnostic_print(stderr, "sdtkit record", SEVERITY_NOTE, message,
                     lacks_beginning ? "the ring did not reach back to the span's beginning, so "
                                       "report cannot time it; raise --ring"
                                     : NULL);
}

static void take_trigger(struct flight *flight, const struct trigger *trigger)
{
    struct output *output = flight->output;
    bool is_news = trigger->first_time >= flight->window_end;
    uint64_t after = trace_ticks_in(&flight->backlog.schema->clock, flight->options->after);

    open_window(flight, trigger->last_time + after + 1);
    trace_write_trigger(output->writer, trigger->first_time, trigger->condition.text,
                        buf_text(&trigger->detail), &output->failure);
    if (is_news)
        announce(flight, trigger);
}

static void take_pending_signal(struct flight *flight)
{
    struct trigger trigger = {
        {.text = "signal"}, .first_time = flight->signal_time, .last_time = flight->signal_time};

    buf_puts(&trigger.detail, "sdtkit received SIGUSR2");
    take_trigger(flight, &trigger);
    buf_free(&trigger.detail);
    flight->signal_time = 0;
}

/* Reads the backlog up to `limit`, and opens a window for what it finds. */
static void look_for_triggers(struct flight *flight, uint64_t limit, bool is_last)
{
    if (!flight->options->ring_size) {
        backlog_read(&flight->backlog, limit, NULL, NULL, NULL);
        return;
    }
    read_more(flight, limit);
    if (flight->has_stopped)
        return;
    if (!is_last)
        triggers_check_open_spans(&flight->triggers);
    VEC_EACH (trigger, &flight->triggers.list)
        if (trigger->first_time)
            take_trigger(flight, trigger);
    triggers_rearm(&flight->triggers);
    if (flight->signal_time && flight->signal_time < limit)
        take_pending_signal(flight);
}

static void write_window(struct flight *flight, uint64_t limit, bool is_last)
{
    struct backlog *backlog = &flight->backlog;
    uint64_t end = time_earlier(limit, flight->window_end);
    bool has_late_events = backlog->earliest_arrival < end;
    uint64_t portion = CATCH_UP_SIZE + backlog->arrived;

    backlog->arrived = 0;
    if (end <= flight->written_until && !has_late_events)
        return;
    if (!is_last)
        end = time_earlier(end, backlog_estimate_limit(backlog, portion));

    uint64_t room = find_room(flight), fitting = backlog_fit(backlog, end, room);
    backlog_write(backlog, fitting);
    flight->written_until = time_later(flight->written_until, fitting);
    flight->has_stopped = fitting < end || room == 0;
}

static void advance(struct flight *flight, uint64_t limit, bool is_last)
{
    if (!flight->has_stopped)
        look_for_triggers(flight, limit, is_last);
    if (flight->has_stopped)
        return;
    if (is_last)
        open_window(flight, limit);
    write_window(flight, limit, is_last);
}

/* A recording may run for days, so a trigger that cannot fire is pointed out at the start too. */
static void check_names_early(struct flight *flight)
{
    string_list names = {0};

    if (flight->has_checked_names ||
        clock_elapsed_nanoseconds(flight->output->clock) < 2 * NANOSECONDS_PER_SECOND)
        return;
    flight->has_checked_names = true;
    triggers_list_unknown(&flight->triggers, &names);
    VEC_EACH (name, &names) {
        AUTO_FREE char *message = xasprintf("nothing that is recorded so far fits '%s'", *name);

        diagnostic_print(stderr, "sdtkit record", SEVERITY_WARNING, message,
                         unknown_name_rule.hint);
    }
    VEC_FREE(&names);
}

static bool poll(void *context)
{
    struct flight *flight = context;
    uint64_t limit = backlog_settle(&flight->backlog);

    if (!flight->signal_time && guardian_take_kept_signal())
        flight->signal_time = clock_ticks(flight->output->clock);
    if (flight->watches_exits)
        worker_exits_poll(&flight->exits);
    advance(flight, limit, false);
    if (flight->has_stopped)
        return false;
    /* The ring leaves room for its trigger and what follows, which matter more than old events. */
    if (flight->written_until >= time_earlier(limit, flight->window_end))
        backlog_shrink(&flight->backlog,
                       time_earlier(flight->options->ring_size, find_room(flight) / 2));
    check_names_early(flight);
    return true;
}

static void finish(void *context, struct findings *findings)
{
    struct flight *flight = context;
    string_list names = {0};

    if (flight->watches_exits)
        worker_exits_poll(&flight->exits);
    advance(flight, clock_ticks(flight->output->clock) + 1, true);
    if (flight->has_stopped)
        flight->output->end_ticks = flight->written_until;
    if (flight->error->message)
        return;
    if (flight->has_stopped)
        findings_add(findings, &size_limit, NULL, NULL,
                     "the trace reached --max-size, so recording stopped");
    triggers_list_unknown(&flight->triggers, &names);
    warn_of_unknown_names(findings, &names);
    VEC_FREE(&names);
}

int flight_record(const struct flight_options *options, const struct record_options *recording,
                  struct findings *findings, struct buf *summary, struct error *error)
{
    struct flight flight = {options, .error = error};
    struct record_hooks hooks = {&flight, start, poll, finish, .exited = take_own_exit};
    struct record_options hooked = *recording;

    flight.exits = (struct worker_exits){&recording->pids, take_exit, .context = &flight};
    if (options->ring_size || options->max_size)
        hooked.hooks = &hooks;
    if (options->ring_size)
        guardian_keep_signal(SIGUSR2);

    int status = record(&hooked, findings, summary, error);
    worker_exits_free(&flight.exits);
    triggers_free(&flight.triggers);
    backlog_free(&flight.backlog);
    return status;
}
