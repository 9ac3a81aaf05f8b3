/* Writes each hit of a command's probes, or those of running processes, to a trace. */
#pragma once

#include "findings/findings.h"
#include "record/kernel/options.h"
#include "record/process/proc.h"
#include "record/session/watch.h"

struct output;

/* Lets the caller come between the events and the trace. */
struct record_hooks {
    void *context;
    /* Called once the output is open, before it has any event. */
    void (*start)(void *context, struct output *output, bool has_exit_statuses);
    /* Called each time that all buffers have been emptied. False stops the recording. */
    bool (*poll)(void *context);
    /* Called after the last event, while the trace can still be written. */
    void (*finish)(void *context, struct findings *findings);
    /* May be NULL. See struct observer. */
    void (*exited)(void *context, pid_t pid, int status);
};

struct record_options {
    struct watch_options watch;
    struct kernel_options kernel;
    string_list skipped;              /* patterns of probes */
    string_list stacks;               /* patterns of the probes whose stacks are kept */
    const struct record_hooks *hooks; /* or NULL */
    const char *path;                 /* NULL if the hooks take every event */
    bool replace;
    bool discard;
    uint64_t buffer_size; /* a power of two */
    double duration;      /* in seconds, or 0 */
    pid_list pids;        /* or none, to run the command if there is one */
};

/*
 * Returns the command's status as a shell would give it, or 0 with --pid. Fills in `summary` if
 * there is a trace, and `error` if there is none or it was cut short.
 */
int record(const struct record_options *options, struct findings *findings, struct buf *summary,
           struct error *error);
