/*
 * Watches the probes of a command's process tree, or of a running process, and tells an observer.
 *
 * Each new program is stopped once, at its exec, to be given the agent (src/runtime). From then on
 * the agent reports unknown code and further execs, and the process is not under ptrace. One is
 * held under ptrace only if it has breakpoints, or if the agent cannot see its execs.
 */
#pragma once

#include "record/output/clock.h"
#include "record/session/guardian.h"
#include "record/patch/address-space.h"
#include "record/session/nested.h"
#include "record/agent/fast-start.h"
#include "record/agent/rings.h"
#include "record/agent/shared.h"
#include "record/agent/starts.h"
#include "record/session/sweep.h"
#include "record/ptrace/tracees.h"
#include "record/session/watch.h"

/* An event that did not go through a ring. */
struct hit {
    struct target *target;
    struct trace_origin origin;
    uint64_t time;
    uint32_t unreadable; /* see target_fields() */
    const uint8_t *fields;
    size_t size;
};

struct observer {
    /* Decides whether a new site is wanted, and gives its plan a class. */
    void (*found)(void *context, struct target *target);
    void (*hit)(void *context, const struct hit *hit);
    /* Called often, and last after all has ended. False stops the watching. May be NULL. */
    bool (*poll)(void *context, bool is_last);
    void *context;
    /* Takes the word of a cover that the command ran, that a site fired. May be NULL. */
    void (*fired)(void *context, struct target *target, const char *sample);
    /* Called until the last poll, again within the nanoseconds that it returns. May be NULL. */
    uint64_t (*drain)(void *context);
    /* Called as the probes stop. Removing them takes a while, before the last poll. May be NULL. */
    void (*end)(void *context);
};

/* Events that come from the kernel. It cannot ring the bell, so it is polled often. */
struct source {
    void (*poll)(void *context, bool is_tick);
    /* Hands over the last events, and frees the context. */
    void (*close)(void *context);
    void *context; /* NULL if there is no source */
};

/* A process that was not watched, or not to its end. Equal ones are counted together. */
struct escape {
    char name[16];
    pid_t pid; /* of the first */
    pid_t last_pid;
    size_t count;
    const char *reason;
    bool hides_nothing; /* all that it loaded while the command ran is known */
};

struct request_watch {
    uint64_t ticket;
    unsigned age; /* in ticks for which its owner has been dead */
};

/* Set the first members, and zero the rest. */
struct session {
    struct observer observer;
    struct objects objects;
    struct shared_options options;
    double duration; /* in seconds, or 0 */
    struct clock clock;

    struct shared shared;
    struct rings rings;
    struct layouts layouts;
    struct sweep sweep;
    struct tracees tracees;
    struct source source;
    struct starts starts;
    struct quiet quiet;
    VEC(struct inner_run) inner_runs;
    VEC(struct escape) escapes;
    struct request_watch request_watches[MAX_REQUESTS];
    size_t announced; /* how many targets the observer has seen */
    size_t unbuffered_hits;
    size_t unwatched_children; /* made while uprobes watched their parent */

    const char *command;
    pid_t pid;    /* of the command, or of the process that was attached to */
    int status;   /* as from wait(), once it has ended */
    int launched; /* a pipe that gives errno if the command could not be run */
    int launch_error;
    bool has_ended;
    bool is_attached;
    bool must_close;
    bool is_closed; /* nothing is watched any more, though the command may go on */
};

bool session_open(struct session *session, struct error *error);
/* These find the commonest failures early, and change nothing. */
bool session_can_launch(struct session *session, char *const *command, struct error *error);
bool session_can_attach(pid_t pid, struct error *error);
/* Call one of these. */
bool session_launch(struct session *session, const struct watch_options *options,
                    struct error *error);
bool session_attach(struct session *session, pid_t pid, bool may_use_uprobes, struct error *error);
/* Returns when the command has ended, or it is time to leave. Fails if it could not be run. */
bool session_run(struct session *session, struct error *error);
/* As a shell would give it. */
int session_exit_status(const struct session *session);
void session_free(struct session *session);

/* For the parts of a session. `reason` is not copied. */
struct escape *session_escape(struct session *session, pid_t pid, const char *name,
                              const char *reason);
void session_announce(struct session *session);
/* Tells the observer, and disarms the site in that process if it is no longer wanted. */
void session_hit(struct session *session, const struct hit *hit, const struct layout *layout);
