/* The events of a trace that the user asked for. */
#pragma once

#include "analyse/timeline/task-tree.h"

typedef VEC(uint32_t) id_list;

/* An event must pass each list that is not empty, by matching any of its items. */
struct filter {
    uint64_t from; /* in nanoseconds since the trace's start, inclusive */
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
    struct tasks tasks; /* selection_next() keeps them only for a trace with kernel events */
    uint64_t to;        /* the filter's, unless it was lowered since */
    bool *has_class;    /* by id */
    uint64_t lost;      /* so far */

    bool has_all; /* up to `to` */
    bool limits_threads;
    char last_process[TRACE_NAME_SIZE];
    bool has_last_process;
};

/* The filter must outlive the selection, which must not move. */
bool selection_open(struct selection *selection, const char *path, const struct filter *filter,
                    struct error *error);
/* A loss may hide events of any class, so it is given whatever `has_class` says. */
bool selection_next(struct selection *selection, struct trace_event *event);
/*
 * Instead of selection_next(): also gives the events that are not selected, as far as a thread's
 * state in the window depends on them.
 */
bool selection_next_step(struct selection *selection, struct trace_event *event,
                         struct task_step *step, bool *is_selected);
bool selection_has_thread(struct selection *selection, const struct recorded_thread *thread);
/* What makes the events that were read less than the whole story. The arena gets the text. */
void selection_list_warnings(const struct selection *selection, string_list *warnings,
                             struct arena *arena);
void selection_print_warnings(const struct selection *selection, FILE *stream);
void selection_close(struct selection *selection);

/* Adds without wrapping, for totals of numbers that a file supplies. */
static inline uint64_t add_saturating(uint64_t left, uint64_t right)
{
    return left + right < left ? UINT64_MAX : left + right;
}
