/* Set-user-ID programs and the like, which must not be started under ptrace. */
#pragma once

#include <stdbool.h>

#define PRIVILEGED_REASON "it is set-user-ID or has capabilities"

/* Whether running the file gives privileges that ptrace by this user would take away. */
bool gains_privileges(const char *path);
