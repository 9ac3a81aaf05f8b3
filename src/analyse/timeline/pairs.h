/*
 * Lists the selected probes and finds the pairs among them, such as x_start with x_done. Here a
 * probe is all classes of events that have one name, and kernel events count as probes too.
 */
#pragma once

#include "analyse/timeline/selection.h"
#include "base/map.h"

/* A probe that begins a span of time, and the probes that can end it. */
struct pair {
    const char *name;  /* "heapsort:input" */
    const char *begin; /* "heapsort:input_start" */
    string_list ends;  /* "heapsort:input_done" */
    size_t index;      /* in the table's `pairs` */
};

/* The pair that a probe begins, and the pair that it ends. Either may be NULL. */
struct pair_roles {
    struct pair *begins;
    struct pair *ends;
};

struct traced_probe {
    const char *name;
    enum kernel_event kind;
    struct pair_roles automatic; /* from the last word of its name */
    struct pair_roles requested; /* from --pair */
    uint64_t count;              /* of its selected events; the timeline fills this in */
};

/* The two names of a --pair option. */
struct pair_request {
    const char *begin;
    const char *end;
};

typedef VEC(struct pair_request) pair_requests;

struct probe_table {
    VEC(struct traced_probe *) probes;
    struct traced_probe **by_class; /* by class id; NULL for losses and unselected classes */
    struct map by_name;
    VEC(struct pair *) pairs;
    struct arena arena;
};

/* Fills a zeroed table, which must be freed even on failure. It points into the selection. */
bool probe_table_fill(struct probe_table *table, const struct selection *selection,
                      const pair_requests *requests, struct error *error);
void probe_table_free(struct probe_table *table);
