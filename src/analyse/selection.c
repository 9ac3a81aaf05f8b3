#include "analyse/selection.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/diagnostic.h"
#include "base/terminal.h"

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
        .has_class = xcalloc(schema->classes.count, sizeof *selection->has_class),
        .limits_threads = filter->pids.count || filter->tids.count || filter->processes.count,
        .has_last_process = passes_globs(&filter->processes, ""),
    };
    VEC_EACH (class, &schema->classes)
        selection->has_class[(*class)->id] = passes_globs(&filter->events, (*class)->name);
    trace_reader_set_window(reader, filter->from, filter->to);
    return true;
}

static bool has_thread(struct selection *selection, const struct trace_event *event)
{
    const struct filter *filter = selection->filter;

    if (!selection->limits_threads)
        return true;
    if (!passes_ids(&filter->pids, event->pid) || !passes_ids(&filter->tids, event->tid))
        return false;
    if (memcmp(selection->last_process, event->process, TRACE_NAME_SIZE) != 0) {
        memcpy(selection->last_process, event->process, TRACE_NAME_SIZE);
        selection->has_last_process = passes_globs(&filter->processes, event->process);
    }
    return selection->has_last_process;
}

bool selection_next(struct selection *selection, struct trace_event *event)
{
    while (trace_read_event(selection->reader, event)) {
        if (event->class->id != TRACE_LOSS_CLASS) {
            if (selection->has_class[event->class->id] && has_thread(selection, event))
                return true;
        } else if (trace_loss_is_shared(event) || has_thread(selection, event)) {
            selection->lost = add_saturating(selection->lost, trace_event_loss(event));
            return true;
        }
    }
    return false;
}

static bool names_a_class(const struct trace_schema *schema, const char *glob)
{
    VEC_EACH (class, &schema->classes)
        if (fnmatch(glob, (*class)->name, 0) == 0)
            return true;
    return false;
}

PRINTF_LIKE(3)
static void warn(const struct selection *selection, FILE *stream, const char *format, ...)
{
    AUTO_BUF message = {0};
    AUTO_BUF line = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&message, format, arguments);
    va_end(arguments);
    diagnostic_put(&line, terminal_has_colour(stream), selection->path, SEVERITY_WARNING,
                   message.data);
    fprintf(stream, "%s\n", line.data);
}

void selection_print_warnings(const struct selection *selection, FILE *stream)
{
    const char *recorded = trace_schema_property(selection->schema, "warnings");

    if (recorded)
        warn(selection, stream, "while recording: %s", recorded);
    VEC_EACH (glob, &selection->filter->events)
        if (!names_a_class(selection->schema, *glob))
            warn(selection, stream, "no provider:probe in this trace matches '%s'", *glob);
    if (selection->lost)
        warn(selection, stream, "%" PRIu64 " event%s lost while recording", selection->lost,
             selection->lost == 1 ? " was" : "s were");
    if (!selection->schema->is_complete)
        warn(selection, stream,
             "the trace is incomplete: its recorder is still running, was killed or could not "
             "write");
}

void selection_close(struct selection *selection)
{
    trace_reader_close(selection->reader);
    free(selection->has_class);
}
