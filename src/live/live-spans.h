/*
 * Runs the span matcher of `report` on events as they are recorded. All times are in ticks.
 *
 * The matcher is made for a trace whose classes are known, and remembers every thread that it has
 * met. A recording gains classes, and may outlast millions of threads. So now and then the matcher
 * is made anew, and is given only the beginnings of the spans that are still open.
 */
#pragma once

#include "analyse/timeline/pairing.h"
#include "findings/findings.h"
#include "record/output/clock.h"

enum {
    /* If more spans than this are open at a restart, the oldest are forgotten. */
    MAX_CARRIED_SPANS = 1 << 17,
};

typedef void span_visitor(void *context, const struct timeline_span *span);

/* Set the first four members of a zeroed value, and restart it before the first event. */
struct live_spans {
    const struct trace_schema *schema;
    const struct span_options *options;
    span_visitor *ended; /* called for each span that ends */
    void *context;

    /* A restart replaces these. The pairs and roles are for the first `roles.class_count` classes.
     */
    struct probe_table table;
    struct role_table roles;
    struct pairing pairing;
    struct span_tree tree;
    struct hash_index threads_by_id;
    VEC(struct live_thread *) threads;
    struct live_thread *last_thread;
    bool has_losses;
    struct arena arena;

    struct timeline_observer observer;
    uint64_t now; /* the time of the latest event, or later */
    argument_requests inferred_keys;
    struct arena key_arena;
};

static inline bool live_spans_need_restart(const struct live_spans *live)
{
    return live->roles.class_count < live->schema->classes.count;
}

/*
 * Fails if an option names an argument that its span lacks. An option for a span that is not known
 * yet waits for it.
 */
bool live_spans_restart(struct live_spans *live, const struct clock *clock, struct error *error);
/* Takes a probe or a loss. One that comes after later events counts as happening with them. */
void live_spans_take(struct live_spans *live, const struct trace_event *event);

/* Visits the open spans that have not been superseded, with `now` as their end. */
void live_spans_visit_open(struct live_spans *live, span_visitor *visit, void *context);
/* Whether the span's thread, or with a key its process, still exists and so may end it. */
bool live_span_may_end(const struct timeline_span *span);

/* Sets `doubt` in each pair whose spans since the restart may have been matched wrongly. */
void live_spans_judge(struct live_spans *live);
extern const struct rule unknown_name_rule;
void warn_of_unknown_names(struct findings *findings, const string_list *names);
/* Lists the names in the options that no probe or span has. */
void live_spans_list_unknown(const struct live_spans *live, string_list *names);
void live_spans_free(struct live_spans *live);
