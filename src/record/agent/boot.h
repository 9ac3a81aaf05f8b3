/* Decides whether a new program may have the agent, and sends it there. */
#pragma once

#include "record/ptrace/tasks.h"

struct session;

/* Does what it can of the work for an exec while the kernel is still busy with it. */
void boot_expect(struct session *session, pid_t tid, const char *name);
/* For a program that is stopped at its exec. Returns whether it will start in the agent. */
bool boot_agent(struct session *session, pid_t pid, struct task *caller, bool must_hold);
