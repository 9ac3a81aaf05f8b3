/*
 * Lists the selected probes and finds the pairs among them, such as x_start with x_done. Here a
 * probe is all classes of events that have one name, and kernel events count as probes too.
 */
#pragma once

#include "analyse/timeline/selection.h"
#include "base/map.h"

/* What --key and --by take in place of an argument, to do without one. */
#define NO_ARGUMENT "none"

/* An argument's name in the probe that begins a span, and in those that end it. Either may be NULL.
 */
struct pair_argument {
    const char *begin;
    const char *end;
};

enum key_source {
    KEY_NOT_CHOSEN,
    KEY_FROM_TAG,
    KEY_FROM_OPTION, /* which may also say that there is no key */
    KEY_INFERRED,
};

/* A probe that begins a span of time, and the probes that can end it. */
struct pair {
    const char *name;  /* "heapsort:input" */
    const char *begin; /* "heapsort:input_start" */
    string_list ends;  /* "heapsort:input_done" */
    bool is_requested; /* it exists only because of --pair */
    size_t index;      /* in the table's `pairs` */

    /* role_table_fill() sets these. */
    struct pair_argument key; /* without one, spans nest within each thread */
    enum key_source key_source;
    struct pair_argument label;       /* it is in the beginning or in the end, but not in both */
    VEC(struct pair_argument) shared; /* the arguments that might be a key, if none is chosen */

    const char *doubt; /* NULL, or a message on why ends may be matched to the wrong beginnings */
};

static inline bool pair_has_label(const struct pair *pair)
{
    return pair->label.begin || pair->label.end;
}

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

/* A --key or --by option. */
struct argument_request {
    const char *span;
    struct pair_argument argument;
};

typedef VEC(struct argument_request) argument_requests;

/* What the user says about spans. A zeroed value asks for nothing. */
struct span_options {
    pair_requests pairs;
    argument_requests keys;
    argument_requests labels;
    bool sums_labels; /* the timeline groups spans by label */
    size_t slowest;   /* it keeps so many of each pair's longest spans, and of those with no end */
};

static inline void span_options_free(struct span_options *options)
{
    VEC_FREE(&options->pairs);
    VEC_FREE(&options->keys);
    VEC_FREE(&options->labels);
}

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
/* Returns NULL if no pair has this name. */
const struct pair *probe_table_find_pair(const struct probe_table *table, const char *name);
void probe_table_free(struct probe_table *table);

/* Appends an argument as --key takes it: "id", or "id,request" if the two names differ. */
void pair_argument_put(struct buf *out, const struct pair_argument *argument);
