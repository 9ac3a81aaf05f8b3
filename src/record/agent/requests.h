/* Answers agents. See runtime/protocol.h. */
#pragma once

#include "record/session/session.h"

void requests_serve(struct session *session);
/* Frees the requests of threads that were killed while they had one. */
void requests_tidy(struct control *control, struct request_watch *watches);

#define PRIVILEGED_REASON "it is set-user-ID or has capabilities"

/* Whether running the file gives privileges that ptrace by this user would take away. */
bool gains_privileges(const char *path);
