/* Follows threads under ptrace, and deals with their stops. */
#pragma once

#include "record/ptrace/tasks.h"

struct session;

/* These return false, with errno, if ptrace is refused. */
bool tracees_follow(struct tracees *tracees, pid_t tid);
bool tracees_hold(struct session *session, pid_t pid, const struct layout *layout);

void tracees_unfollow(struct tracees *tracees, pid_t tid);
void tracees_set_layout(struct tracees *tracees, pid_t pid, const struct layout *layout);

/* Takes what waitpid() gave. */
void tracees_handle(struct session *session, pid_t tid, int status);
/* Returns the nanoseconds within which it must be called again. */
uint64_t tracees_end_waits(struct tracees *tracees, uint64_t now);
void tracees_tidy(struct session *session);

/* Removes every breakpoint. We may exit once no task is leaving. */
void tracees_release(struct session *session);
bool tracees_are_leaving(const struct tracees *tracees);
void tracees_free(struct tracees *tracees);
