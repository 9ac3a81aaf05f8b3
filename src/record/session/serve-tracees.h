/* Acts on the execs, breakpoints and exits of threads under ptrace. */
#pragma once

#include "record/session/state.h"

/* `tid` and `status` are from waitpid(). */
void serve_tracee(struct session *session, pid_t tid, int status);
