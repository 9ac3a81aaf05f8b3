#include "live/triggers.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "analyse/timeline/span-probes.h"
#include "analyse/timeline/time-window.h"
#include "base/text.h"
#include "trace/text/describe.h"
#include "trace/text/numbers.h"

/* The kernel sends SIGKILL when memory runs out. */
static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL,  SIGFPE,
                                    SIGABRT, SIGSYS, SIGTRAP, SIGKILL};

static void put_thread(struct buf *out, const char *name, uint32_t pid, uint32_t tid)
{
    buf_printf(out, "%s%s%" PRIu32 "/%" PRIu32, name, *name ? " " : "", pid, tid);
}

/* Returns whether this is the first time in the current poll. */
static bool fire(struct trigger *trigger, uint64_t time)
{
    bool is_first = !trigger->first_time;

    trigger->first_time = is_first ? time : time_earlier(trigger->first_time, time);
    trigger->last_time = time_later(trigger->last_time, time);
    return is_first;
}

static void fire_for_span(const struct triggers *triggers, struct trigger *trigger,
                          const struct open_span *span, uint64_t time, const char *verb)
{
    const struct recorded_thread *thread = span->stack->thread;
    struct buf *detail = &trigger->detail;
    uint64_t length = time - span->start;

    if (!fire(trigger, time) && length <= trigger->span_length)
        return;
    trigger->span_start = span->start;
    trigger->span_length = length;
    buf_truncate(detail, 0);
    buf_puts(detail, verb);
    buf_put_duration(detail, (double)length * trace_tick_length(&triggers->schema->clock));
    buf_puts(detail, " in ");
    put_thread(detail, thread->process->name, thread->process->pid, thread->tid);
    if (span->role->class->field_count) {
        buf_puts(detail, ": ");
        span_probe_put_text(detail,
                            &(struct span_probe){span->role, span->fields, span->fields_size});
    }
}

static void check_length(struct triggers *triggers, const struct open_span *span, uint64_t end,
                         const char *verb)
{
    VEC_EACH (trigger, &triggers->list)
        if (trigger->pair == span->role->pair && end - span->start > trigger->limit_ticks)
            fire_for_span(triggers, trigger, span, end, verb);
}

static void check_ended_span(void *context, const struct open_span *span,
                             const struct span_hit *end)
{
    check_length(context, span, end->event->time, "took ");
}

static void check_aborted_span(void *context, const struct open_span *span)
{
    if (!span->superseded_at)
        check_length(context, span, span->aborted_at, "aborted after ");
}

/* An open span fires once, in the poll in which it passes the limit, and again if it ends. */
static void check_open_span(void *context, const struct open_span *span)
{
    struct triggers *triggers = context;

    VEC_EACH (trigger, &triggers->list) {
        uint64_t deadline = span->start + trigger->limit_ticks;
        bool has_just_passed =
            deadline >= triggers->checked_until && deadline < triggers->spans.now;

        if (trigger->pair == span->role->pair && has_just_passed && live_span_may_end(span))
            fire_for_span(triggers, trigger, span, deadline, "still open after ");
    }
}

void triggers_take_exit(struct triggers *triggers, uint32_t pid, int status, uint64_t time)
{
    struct trigger *trigger = triggers->list.items;

    for (size_t i = 0; i < COUNT_OF(crash_signals); i++) {
        if (status > 0 && WIFSIGNALED(status) && WTERMSIG(status) == crash_signals[i] &&
            fire(trigger, time))
            buf_printf(&trigger->detail, "process %" PRIu32 " died: %s", pid,
                       strsignal(WTERMSIG(status)));
    }
}

static void fire_for_event(struct trigger *trigger, const struct trace_event *event, uint64_t time)
{
    struct trace_value values[TRACE_MAX_FIELDS];

    if (!fire(trigger, time))
        return;
    buf_puts(&trigger->detail, "fired in ");
    put_thread(&trigger->detail, event->process, event->pid, event->tid);
    if (event->class->field_count) {
        buf_puts(&trigger->detail, ": ");
        trace_event_values(event, values);
        describe_raw_fields(&trigger->detail, event->class, values);
    }
}

static void take_event(void *context, struct trace_event *event)
{
    struct triggers *triggers = context;
    struct trigger *trigger = triggers->by_class[event->class->id];

    live_spans_take(&triggers->spans, event);
    if (trigger == triggers->list.items)
        triggers_take_exit(triggers, event->pid, (int)trace_event_number(event, 0),
                           triggers->spans.now);
    else if (trigger)
        fire_for_event(trigger, event, triggers->spans.now);
}

void triggers_start(struct triggers *triggers, const trigger_conditions *conditions,
                    const struct span_options *options, const struct trace_schema *schema)
{
    *triggers = (struct triggers){
        .schema = schema,
        .spans = {schema, options, check_ended_span, check_aborted_span, .context = triggers},
    };
    VEC_PUSH(&triggers->list, (struct trigger){{.text = "crash"}, .is_known = true});
    VEC_EACH (condition, conditions)
        VEC_PUSH(&triggers->list, (struct trigger){.condition = *condition});
}

static void bind_span(struct triggers *triggers, struct trigger *trigger)
{
    const struct role_table *roles = &triggers->spans.tables.roles;

    trigger->pair = probe_table_find_pair(&triggers->spans.tables.table, trigger->condition.name);
    if (!trigger->pair)
        return;
    trigger->is_known = triggers->wanted[TRACE_LOSS_CLASS] = true;
    for (size_t id = 0; id < roles->class_count; id++) {
        triggers->wanted[id] |= triggers->schema->classes.items[id]->aborts;
        VEC_EACH (role, &roles->by_class[id])
            triggers->wanted[id] |= role->pair == trigger->pair;
    }
}

static void bind_probe(struct triggers *triggers, struct trigger *trigger)
{
    VEC_EACH (each, &triggers->schema->classes) {
        const struct trace_class *class = *each;
        bool is_crash = !trigger->condition.name && kernel_event_of(class) == KERNEL_EXIT;

        if (!is_crash && !text_equal(class->name, trigger->condition.name))
            continue;
        triggers->by_class[class->id] = trigger;
        trigger->is_known = triggers->wanted[class->id] = true;
    }
}

/* A key that the matcher has found settles the doubt, from the next refresh on. */
static void tell_of_doubts(struct triggers *triggers)
{
    live_spans_judge(&triggers->spans);
    VEC_EACH (trigger, &triggers->list) {
        if (trigger->pair && trigger->pair->doubt && !triggers->has_told_of_doubt) {
            diagnostic_print(stderr, "sdtkit record", SEVERITY_WARNING, trigger->pair->doubt, NULL);
            triggers->has_told_of_doubt = true;
        }
    }
}

static bool refresh(struct triggers *triggers, const struct clock *clock, struct error *error)
{
    size_t count = triggers->schema->classes.count;

    tell_of_doubts(triggers);
    if (!live_spans_refresh(&triggers->spans, clock, error))
        return false;
    free(triggers->wanted);
    free(triggers->by_class);
    triggers->wanted = xcalloc(count, sizeof *triggers->wanted);
    triggers->by_class = xcalloc(count, sizeof *triggers->by_class);
    VEC_EACH (trigger, &triggers->list) {
        if (trigger->condition.is_on_span)
            bind_span(triggers, trigger);
        else
            bind_probe(triggers, trigger);
    }
    triggers->wants_events = memchr(triggers->wanted, true, count);
    return true;
}

bool triggers_read(struct triggers *triggers, struct backlog *backlog, uint64_t limit,
                   struct error *error)
{
    if (live_spans_need_refresh(&triggers->spans) &&
        !refresh(triggers, backlog->output->clock, error))
        return false;
    triggers->spans.least_length = UINT64_MAX;
    VEC_EACH (trigger, &triggers->list) {
        trigger->limit_ticks = trace_ticks_in(&triggers->schema->clock, trigger->condition.limit);
        if (trigger->pair && trigger->limit_ticks < triggers->spans.least_length)
            triggers->spans.least_length = trigger->limit_ticks;
    }
    backlog_read(backlog, limit, triggers->wants_events ? triggers->wanted : NULL, take_event,
                 triggers);
    triggers->spans.now = limit;
    return true;
}

void triggers_check_open_spans(struct triggers *triggers)
{
    live_spans_visit_open(&triggers->spans, check_open_span, triggers);
    triggers->checked_until = triggers->spans.now;
}

void triggers_rearm(struct triggers *triggers)
{
    VEC_EACH (trigger, &triggers->list) {
        trigger->first_time = trigger->last_time = trigger->span_start = 0;
        buf_truncate(&trigger->detail, 0);
    }
}

void triggers_list_unknown(const struct triggers *triggers, string_list *names)
{
    VEC_EACH (trigger, &triggers->list) {
        /* A kernel event's class is declared only when it first happens. */
        if (!trigger->is_known &&
            (trigger->condition.is_on_span ||
             !text_starts_with(trigger->condition.name, KERNEL_PROVIDER ":") ||
             !trace_schema_property(triggers->schema, "kernel_groups")))
            VEC_PUSH(names, trigger->condition.text);
    }
    live_spans_list_unknown(&triggers->spans, names);
}

void triggers_free(struct triggers *triggers)
{
    live_spans_free(&triggers->spans);
    VEC_EACH (trigger, &triggers->list)
        buf_free(&trigger->detail);
    VEC_FREE(&triggers->list);
    free(triggers->wanted);
    free(triggers->by_class);
}
