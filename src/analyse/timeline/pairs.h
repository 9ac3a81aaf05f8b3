/* The probes of a selection, which are its classes by name, and the pairs that they form. */
#pragma once

#include "analyse/timeline/selection.h"
#include "base/map.h"

/* Probes that begin and end a span of time. */
struct pair {
    const char *name;  /* "heapsort:input" */
    const char *begin; /* "heapsort:input_start" */
    string_list ends;
    size_t index;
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

/* A pair that the user names. */
struct pair_request {
    const char *begin;
    const char *end;
};

typedef VEC(struct pair_request) pair_requests;

struct probe_table {
    VEC(struct traced_probe *) probes;
    struct traced_probe **by_class; /* NULL for a class that is not selected, and for losses */
    struct map by_name;
    VEC(struct pair *) pairs;
    struct arena arena;
};

/* Fills a zeroed table, which must be freed even on failure. It points into the selection. */
bool probe_table_fill(struct probe_table *table, const struct selection *selection,
                      const pair_requests *requests, struct error *error);
void probe_table_free(struct probe_table *table);
