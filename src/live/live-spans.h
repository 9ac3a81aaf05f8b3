/*
 * Runs the span matcher of `report` on events as they are recorded. All times are in ticks.
 *
 * A recording gains classes, and may outlast millions of threads. So a refresh, at least once a
 * second, works out the pairs and their keys again, and forgets the threads with no open span.
 */
#pragma once

#include "analyse/timeline/pairing.h"
#include "findings/findings.h"
#include "record/output/clock.h"

enum {
    /* When so many spans are open, the oldest are forgotten. */
    MAX_LIVE_SPANS = 1 << 17,
};

/* What the classes of events mean for spans. It covers the first `roles.class_count` classes. */
struct live_tables {
    struct probe_table table;
    struct role_table roles;
};

typedef void span_visitor(void *context, const struct open_span *span);

/* Set the first five members of a zeroed value, and refresh it before the first event. */
struct live_spans {
    const struct trace_schema *schema;
    const struct span_options *options;
    void (*ended)(void *context, const struct open_span *span, const struct span_hit *end);
    span_visitor *aborted; /* may be NULL; the span may yet end */
    void *context;
    uint64_t least_length; /* the caller may set this, and `ended` then gets no shorter span */

    /* A refresh replaces these. */
    struct live_tables tables;
    struct pairing pairing;
    bool has_losses;
    uint64_t next_refresh;

    struct matcher matcher;
    size_t open_count;
    struct hash_index threads_by_id;
    VEC(struct live_thread *) threads;
    struct live_thread *last_thread;
    uint64_t now; /* the time of the latest event, or later */
    argument_requests inferred_keys;
    struct arena key_arena;
    struct trace_value values[TRACE_MAX_FIELDS]; /* of the latest event, if they were needed */
};

static inline bool live_spans_need_refresh(const struct live_spans *live)
{
    return live->now >= live->next_refresh ||
           live->tables.roles.class_count < live->schema->classes.count;
}

/*
 * Fails if an option names an argument that its span lacks. An option for a span that is not known
 * yet waits for it.
 */
bool live_spans_refresh(struct live_spans *live, const struct clock *clock, struct error *error);
/* Takes a probe or a loss. If it comes after later events, its time is changed to theirs. */
void live_spans_take(struct live_spans *live, struct trace_event *event);

/* Visits the open spans that have been neither superseded nor aborted. */
void live_spans_visit_open(const struct live_spans *live, span_visitor *visit, void *context);
/* Whether the span's thread, or with a key its process, still exists and so may end it. */
bool live_span_may_end(const struct open_span *span);

/* Sets `doubt` in each pair whose spans since the refresh may have been matched wrongly. */
void live_spans_judge(struct live_spans *live);
extern const struct rule unknown_name_rule;
void warn_of_unknown_names(struct findings *findings, const string_list *names);
/* Lists the names in the options that no probe or span has. */
void live_spans_list_unknown(const struct live_spans *live, string_list *names);
void live_spans_free(struct live_spans *live);
