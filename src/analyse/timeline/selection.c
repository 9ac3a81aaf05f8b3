#include "analyse/timeline/selection.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/diagnostic.h"
#include "base/text.h"

/* Events after the window can explain its last intervals. */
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
        .has_class = xcalloc(schema->classes.count, sizeof *selection->has_class),
        .limits_threads = filter->pids.count || filter->tids.count || filter->processes.count,
        .has_last_process = passes_globs(&filter->processes, ""),
    };
    VEC_EACH (class, &schema->classes)
        selection->has_class[(*class)->id] = passes_globs(&filter->events, (*class)->name);
    selection->has_all = !selection->limits_threads && !filter->events.count && !filter->from;
    scope_fill(&selection->scope, schema);
    tasks_start(&selection->tasks, schema, &selection->scope);

    /* The kernel's earlier events say who is who, and what each was doing. */
    trace_reader_set_window(reader, selection->scope.has_kernel ? 0 : filter->from,
                            selection->scope.has_kernel ? UINT64_MAX : filter->to);
    return true;
}

static bool has_process_name(struct selection *selection, const char *name)
{
    if (memcmp(selection->last_process, name, TRACE_NAME_SIZE) != 0) {
        memcpy(selection->last_process, name, TRACE_NAME_SIZE);
        selection->has_last_process = passes_globs(&selection->filter->processes, name);
    }
    return selection->has_last_process;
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

/* `thread` may be NULL. If exec changed its id, the first one selects it. */
__attribute__((noinline)) static bool passes_filter(struct selection *selection,
                                                    const struct trace_event *event,
                                                    const struct recorded_thread *thread)
{
    bool is_loss = event->class->id == TRACE_LOSS_CLASS;

    if (event->time < selection->filter->from || event->time > selection->to ||
        !(is_loss || selection->has_class[event->class->id]))
        return false;
    if (selection->limits_threads && !(is_loss && trace_loss_is_shared(event)) &&
        !has_ids(selection, event->pid, thread ? thread->tid : event->tid, event->process))
        return false;
    if (is_loss)
        selection->lost = add_saturating(selection->lost, trace_event_loss(event));
    return true;
}

static inline bool admit(struct selection *selection, const struct trace_event *event,
                         const struct recorded_thread *thread)
{
    return (selection->has_all && event->class->id != TRACE_LOSS_CLASS &&
            event->time <= selection->to) ||
           passes_filter(selection, event, thread);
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
    return false;
}

bool selection_next_step(struct selection *selection, struct trace_event *event,
                         struct task_step *step, bool *is_selected)
{
    if (!trace_read_event(selection->reader, event))
        return false;
    if (event->time > selection->to) {
        if (!selection->scope.has_kernel || event->time - selection->to > LOOK_AHEAD)
            return false;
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
}
