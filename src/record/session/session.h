/*
 * Watches the probes of a command's process tree, or of running processes, and tells an observer.
 *
 * Each new program is stopped once, at its exec, to be given the agent (src/runtime). From then on
 * the agent reports unknown code and further execs, and the process is not under ptrace. One is
 * held under ptrace only if it has breakpoints, or if the agent cannot see its execs.
 */
#pragma once

#include "record/process/objects.h"
#include "record/process/untraced.h"
#include "record/session/settings.h"
#include "record/session/watch.h"

struct session;

/* What a session has seen so far. The pointers last as long as the session. */
struct session_outcome {
    const struct objects *objects;
    const untraced_list *untraced;
    pid_t pid;        /* of the command */
    int status;       /* as from wait(), once the command has ended */
    int launch_error; /* errno, if the command could not be run */
    bool has_ended;
    bool is_attached;
    size_t unbuffered_hits;
    size_t broken_rings; /* that a program overwrote */
};

struct session *session_new(const struct session_settings *settings);
/* Creates the shared memory. Call it after guardian_fork(). */
bool session_open(struct session *session, struct error *error);
/* The shared memory segment that has the agent's code, or -1. */
int session_agent_segment(const struct session *session);

/* These find the commonest failures early, without starting or touching any process. */
bool session_can_launch(struct session *session, const struct watch_options *options,
                        struct error *error);
/* `ids` may be those of threads. Returns their processes, which the session keeps, or NULL. */
const pid_list *session_name_processes(struct session *session, const pid_list *ids,
                                       struct error *error);

bool session_launch(struct session *session, const struct watch_options *options,
                    struct error *error);
/* Watches the named processes and their descendants, until all that were named have ended. */
bool session_attach(struct session *session, const struct watch_options *options,
                    struct error *error);
/* For a session with no command: it ends after its duration, or at a signal. */
void session_omit_command(struct session *session);

/* Returns when the command has ended, or it is time to detach. Fails if it could not be run. */
bool session_run(struct session *session, struct error *error);
struct session_outcome session_outcome(const struct session *session);
/* The command's status, as a shell would give it. */
int session_exit_status(const struct session *session);
void session_free(struct session *session);
