#include "analyse/timeline/selection.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/diagnostic.h"
#include "base/text.h"
#include "trace/text/numbers.h"

/*
 * How far to read past the window. A later event can settle the state of the last intervals in it.
 */
#define LOOK_AHEAD NANOSECONDS_PER_SECOND

void filter_free(struct filter *filter)
{
    VEC_FREE(&filter->pids);
    VEC_FREE(&filter->tids);
    VEC_FREE(&filter->processes);
    VEC_FREE(&filter->events);
}

static bool passes_globs(const string_list *globs, const char *name)
{
    VEC_EACH (glob, globs)
        if (fnmatch(*glob, name, 0) == 0)
            return true;
    return globs->count == 0;
}

static bool passes_ids(const id_list *ids, uint32_t wanted)
{
    VEC_EACH (id, ids)
        if (*id == wanted)
            return true;
    return ids->count == 0;
}

static void select_classes(struct selection *selection)
{
    const struct trace_schema *schema = selection->schema;

    free(selection->has_class);
    selection->has_class = xcalloc(schema->classes.count, sizeof *selection->has_class);
    VEC_EACH (class, &schema->classes)
        selection->has_class[(*class)->id] =
            passes_globs(&selection->filter->events, (*class)->name);
}

bool selection_open(struct selection *selection, const char *path, const struct filter *filter,
                    struct error *error)
{
    struct trace_reader *reader = trace_reader_open(path, error);

    if (!reader)
        return false;

    const struct trace_schema *schema = trace_reader_schema(reader);
    *selection = (struct selection){
        .path = path,
        .reader = reader,
        .schema = schema,
        .filter = filter,
        .to = filter->to,
        .limits_threads = filter->pids.count || filter->tids.count || filter->processes.count,
        .last_process_passes = passes_globs(&filter->processes, ""),
    };
    select_classes(selection);
    scope_fill(&selection->scope, schema);
    tasks_start(&selection->tasks, schema, &selection->scope);

    /*
     * Kernel events outside the window are needed too: they identify threads and set their states.
     */
    if (!selection->scope.has_kernel)
        trace_reader_set_window(reader, filter->from, filter->to);
    return true;
}

bool selection_reopen(struct selection *selection, struct error *error)
{
    const char *path = selection->path;
    const struct filter *filter = selection->filter;

    selection_close(selection);
    *selection = (struct selection){0};
    return selection_open(selection, path, filter, error);
}

bool selection_follow(struct selection *selection)
{
    bool goes_on = trace_reader_follow(selection->reader);

    /* The trace may have been opened before it said that it has kernel events. */
    if (!selection->scope.has_kernel)
        scope_fill(&selection->scope, selection->schema);
    select_classes(selection);
    tasks_add_classes(&selection->tasks, selection->schema);
    return goes_on;
}

static bool has_process_name(struct selection *selection, const char *name)
{
    if (memcmp(selection->last_process, name, TRACE_NAME_SIZE) != 0) {
        memcpy(selection->last_process, name, TRACE_NAME_SIZE);
        selection->last_process_passes = passes_globs(&selection->filter->processes, name);
    }
    return selection->last_process_passes;
}

static bool has_ids(struct selection *selection, uint32_t pid, uint32_t tid, const char *name)
{
    const struct filter *filter = selection->filter;

    return passes_ids(&filter->pids, pid) && passes_ids(&filter->tids, tid) &&
           has_process_name(selection, name);
}

bool selection_has_thread(struct selection *selection, const struct recorded_thread *thread)
{
    return !selection->limits_threads ||
           has_ids(selection, thread->process->pid, thread->tid, thread->process->name);
}

/* `thread` may be NULL. A thread whose tid an exec has changed is selected by its first tid. */
static bool has_origin(struct selection *selection, const struct trace_event *event,
                       const struct recorded_thread *thread)
{
    return !selection->limits_threads ||
           has_ids(selection, event->pid, thread ? thread->tid : event->tid, event->process);
}

static void add_gap(struct selection *selection, uint64_t start, uint64_t end)
{
    struct time_window window = {selection->filter->from, selection->to};

    if (!window_clip(&window, &start, &end) || start == end)
        return;
    VEC_PUSH(&selection->gaps, (struct time_window){start, end});
    selection->gap_time += end - start;
}

/* If the reader has skipped a gap's first mark, that was before the window. */
static void take_mark(struct selection *selection, const struct trace_event *event)
{
    enum trace_mark mark = trace_mark_of(event);

    if (mark == MARK_GAP) {
        selection->gap_start = event->time;
        selection->is_in_gap = true;
    } else if (mark == MARK_RESUME) {
        add_gap(selection, selection->gap_start, event->time);
        selection->is_in_gap = false;
    }
}

/* Counts a gap that goes on past the window. Returns false. */
static bool reach_end(struct selection *selection)
{
    if (selection->is_in_gap && selection->to != UINT64_MAX)
        add_gap(selection, selection->gap_start, selection->to);
    selection->is_in_gap = false;
    return false;
}

/* Returns whether the event is selected. If it is a selected loss, this also adds up its count. */
static inline bool admit(struct selection *selection, const struct trace_event *event,
                         const struct recorded_thread *thread)
{
    bool is_mark = trace_event_is_mark(event);

    if (is_mark)
        take_mark(selection, event);
    if (event->time < selection->filter->from || event->time > selection->to)
        return false;
    if (is_mark)
        return selection->has_class[event->class->id];
    if (event->class->id != TRACE_LOSS_CLASS)
        return selection->has_class[event->class->id] && has_origin(selection, event, thread);
    if (!trace_loss_is_shared(event) && !has_origin(selection, event, thread))
        return false;
    selection->lost = add_saturating(selection->lost, trace_event_loss(event));
    return true;
}

bool selection_next(struct selection *selection, struct trace_event *event)
{
    struct task_step step = {0};

    while (trace_read_event(selection->reader, event) && event->time <= selection->to) {
        if (selection->scope.has_kernel)
            tasks_take(&selection->tasks, event, &step);
        if (admit(selection, event, step.thread))
            return true;
    }
    return reach_end(selection);
}

bool selection_next_step(struct selection *selection, struct trace_event *event,
                         struct task_step *step, bool *is_selected)
{
    if (!trace_read_event(selection->reader, event))
        return reach_end(selection);
    if (event->time > selection->to) {
        if (!selection->scope.has_kernel || event->time - selection->to > LOOK_AHEAD)
            return reach_end(selection);
        selection->tasks.is_looking_ahead = true;
    }
    tasks_take(&selection->tasks, event, step);
    *is_selected = admit(selection, event, step->thread);
    return true;
}

static bool names_a_class(const struct trace_schema *schema, const char *glob)
{
    VEC_EACH (class, &schema->classes)
        if (fnmatch(glob, (*class)->name, 0) == 0)
            return true;
    return false;
}

static const char *describe_gaps(const struct selection *selection, struct arena *arena)
{
    AUTO_BUF length = {0};

    buf_put_duration(&length, (double)selection->gap_time);
    return arena_printf(arena, "the flight recorder kept no events for %s, in %zu gap%s",
                        buf_text(&length), selection->gaps.count,
                        text_plural(selection->gaps.count));
}

void selection_list_warnings(const struct selection *selection, string_list *warnings,
                             struct arena *arena)
{
    const char *recorded = trace_schema_property(selection->schema, "warnings");

    if (recorded)
        VEC_PUSH(warnings, arena_printf(arena, "while recording: %s", recorded));
    VEC_EACH (glob, &selection->filter->events)
        if (!names_a_class(selection->schema, *glob))
            VEC_PUSH(warnings,
                     arena_printf(arena, "no provider:probe in this trace matches '%s'", *glob));
    if (selection->lost)
        VEC_PUSH(warnings, arena_printf(arena, "%" PRIu64 " event%s lost while recording",
                                        selection->lost, selection->lost == 1 ? " was" : "s were"));
    if (selection->gaps.count)
        VEC_PUSH(warnings, describe_gaps(selection, arena));
    VEC_EACH (doubt, &selection->doubts)
        VEC_PUSH(warnings, *doubt);
    if (!selection->schema->is_complete)
        VEC_PUSH(warnings, "the trace is incomplete: its recorder is still running, was killed or "
                           "could not write");
}

void selection_print_warnings(const struct selection *selection, FILE *stream)
{
    struct arena arena = {0};
    string_list warnings = {0};

    selection_list_warnings(selection, &warnings, &arena);
    VEC_EACH (warning, &warnings)
        diagnostic_print(stream, selection->path, SEVERITY_WARNING, *warning, NULL);
    VEC_FREE(&warnings);
    arena_free(&arena);
}

void selection_close(struct selection *selection)
{
    trace_reader_close(selection->reader);
    tasks_free(&selection->tasks);
    scope_free(&selection->scope);
    free(selection->has_class);
    VEC_EACH (doubt, &selection->doubts)
        free(*doubt);
    VEC_FREE(&selection->doubts);
    VEC_FREE(&selection->gaps);
}
