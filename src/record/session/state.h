/* The inside of a session, for the files of this folder only. */
#pragma once

#include "record/agent/channels.h"
#include "record/agent/fast-start.h"
#include "record/agent/starts.h"
#include "record/patch/update.h"
#include "record/ptrace/tasks.h"
#include "record/session/nested.h"
#include "record/session/settings.h"
#include "record/session/sweep.h"

struct session {
    struct observer observer;
    struct shared_options sharing;
    const struct clock *clock;
    double duration;

    struct objects objects;
    untraced_list untraced;
    struct address_spaces address_spaces;
    struct sweep sweep;
    struct shared shared; /* of the first channel: the only memory that new programs get */
    struct channels channels;
    struct starts starts;
    struct fast_start fast_start;
    struct tracees tracees;
    struct uprobes *uprobes; /* or NULL */
    struct nested nested;
    size_t unbuffered_hits;

    const char *command;
    pid_list named; /* the processes that were attached to, if there is no command */
    pid_t pid;      /* of the command */
    int status;
    int launch_pipe; /* gives errno if the command could not be run */
    int launch_error;
    bool has_ended;
    bool is_attached;
    bool has_told_of_user; /* observer.changed_user has been called */
    bool must_close;       /* the observer has asked to stop */
    bool is_closed;        /* nothing is watched any more, though the command may go on */
};

/* In nanoseconds since the start. */
uint64_t session_now(const struct session *session);
/* Tells the observer, and disarms the site in that process if it is no longer wanted. */
void session_hit(struct session *session, const struct hit *hit,
                 const struct address_space *address_space);
struct patcher session_patcher(struct session *session);
/* Arms the files that a process has newly loaded. Returns the address space that it now has. */
const struct address_space *session_update(struct session *session, const struct update *update);
/* The same, for an update whose request came through `shared`. */
const struct address_space *session_update_for(struct session *session, const struct update *update,
                                               const struct shared *shared);
