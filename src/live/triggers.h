/* Watches a recording's events for the conditions of --trigger, and for crashes. */
#pragma once

#include "findings/findings.h"
#include "live/backlog.h"
#include "live/live-spans.h"

/* A span that takes too long, or a probe that fires. */
struct trigger_condition {
    const char *text; /* as the user gave it */
    char *name;       /* of the span or the probe */
    bool is_on_span;
    uint64_t limit; /* in nanoseconds */
};

typedef VEC(struct trigger_condition) trigger_conditions;

struct trigger {
    struct trigger_condition condition;
    bool is_known; /* a span or probe has had its name */
    const struct pair *pair;
    uint64_t limit_ticks;

    /* What met the condition since triggers_rearm(). The times are in ticks. */
    uint64_t first_time; /* 0 if nothing did */
    uint64_t last_time;
    uint64_t span_start; /* of the span that `detail` describes, which is the longest; or 0 */
    uint64_t span_length;
    struct buf detail;
};

struct triggers {
    VEC(struct trigger) list; /* the first is for crashes */
    const struct trace_schema *schema;
    struct live_spans spans;
    bool *wanted;              /* by class id */
    struct trigger **by_class; /* the trigger that an event of the class sets off, or NULL */
    bool wants_events;
    uint64_t checked_until;
    bool has_told_of_doubt;
};

/* The triggers must not move. */
void triggers_start(struct triggers *triggers, const trigger_conditions *conditions,
                    const struct span_options *options, const struct trace_schema *schema);
/* Reads the backlog up to `limit`. Fails if an option does not fit its span. */
bool triggers_read(struct triggers *triggers, struct backlog *backlog, uint64_t limit,
                   struct error *error);
/* Takes the end of a process, with a status as from wait(). A kernel:exit event does the same. */
void triggers_take_exit(struct triggers *triggers, uint32_t pid, int status, uint64_t time);
/* Call this after each poll in which the probes still fire. */
void triggers_check_open_spans(struct triggers *triggers);
/* Forgets what has met the conditions. */
void triggers_rearm(struct triggers *triggers);
/* Lists the names in conditions and options that no probe or span has had so far. */
void triggers_list_unknown(const struct triggers *triggers, string_list *names);
void triggers_free(struct triggers *triggers);
