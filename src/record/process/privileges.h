/* Whose privileges a process has, and how it comes by others. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

#define PRIVILEGED_REASON "it is set-user-ID or has capabilities"

/* Whether running the file gives privileges that ptrace by this user would take away. */
bool gains_privileges(const char *path);
/* Whether a program of this name is there to run a command as another user, as runuser is. */
bool switches_user(const char *name);
/* Whether the user could ptrace the thread, which is theirs, unprivileged and dumpable. */
bool is_open_to_user(pid_t tid, uid_t user);

/* Whether this process could become the user, who is given by name or number. */
bool user_can_become(const char *name, struct error *error);
/* Takes on the user's ids and groups, and sets the variables that runuser does. Fails with errno.
 */
bool user_become(const char *name);
