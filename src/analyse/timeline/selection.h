/* Opens a trace and reads the events that pass the user's filters. */
#pragma once

#include "analyse/timeline/task-tree.h"
#include "analyse/timeline/time-window.h"

typedef VEC(uint32_t) id_list;

/* An event passes if it matches at least one item in each list. An empty list passes all events. */
struct filter {
    uint64_t from; /* in nanoseconds since the trace's start; both ends are included */
    uint64_t to;
    id_list pids;
    id_list tids;
    string_list processes; /* globs */
    string_list events;    /* globs */
};

#define FILTER_NONE ((struct filter){.to = UINT64_MAX})

void filter_free(struct filter *filter);

struct selection {
    const char *path;
    struct trace_reader *reader;
    const struct trace_schema *schema;
    const struct filter *filter;
    struct scope scope;
    struct tasks tasks; /* selection_next() fills this in only if there are kernel events */
    uint64_t to;        /* the filter's `to`, unless timeline_end_at() has lowered it */
    bool *has_class;    /* by class id: whether --event selects it */
    uint64_t lost;      /* how many events the selected losses have counted so far */
    /* The parts of the window so far in which a flight recorder kept no events. */
    VEC(struct time_window) gaps;
    uint64_t gap_time;  /* their total length */
    uint64_t gap_start; /* of the latest gap, or 0 */
    bool is_in_gap;
    /* Warnings that a timeline adds, of spans that may be matched wrongly. The list owns them. */
    VEC(char *) doubts;

    bool limits_threads; /* there is a filter on pids, tids or process names */
    /* The latest name that was matched against --process, since fnmatch() is slow. */
    char last_process[TRACE_NAME_SIZE];
    bool last_process_passes;
};

/* The filter must outlive the selection, which must not move. */
bool selection_open(struct selection *selection, const char *path, const struct filter *filter,
                    struct error *error);
/* Starts again from the first event. The selection must still be closed if this fails. */
bool selection_reopen(struct selection *selection, struct error *error);
/* As trace_reader_follow(), for selection_next(). */
bool selection_follow(struct selection *selection);
/*
 * Reads the next selected event, or returns false at the end. A loss is returned even if --event
 * does not select it, since the lost events may be of any class.
 */
bool selection_next(struct selection *selection, struct trace_event *event);
/*
 * An alternative to selection_next() that also returns the events that are not selected, since
 * threads' states depend on them. With kernel events, it reads one second past the window.
 */
bool selection_next_step(struct selection *selection, struct trace_event *event,
                         struct task_step *step, bool *is_selected);
/* Whether the thread passes the filters on ids and, at present, on its process's name. */
bool selection_has_thread(struct selection *selection, const struct recorded_thread *thread);
/* Lists what may make the results incomplete, such as lost events. The text goes in the arena. */
void selection_list_warnings(const struct selection *selection, string_list *warnings,
                             struct arena *arena);
void selection_print_warnings(const struct selection *selection, FILE *stream);
void selection_close(struct selection *selection);

/* Adds, but stops at UINT64_MAX. A damaged trace could otherwise make a total wrap round. */
static inline uint64_t add_saturating(uint64_t left, uint64_t right)
{
    return left + right < left ? UINT64_MAX : left + right;
}
