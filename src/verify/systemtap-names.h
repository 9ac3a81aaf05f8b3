/* The probe points that SystemTap itself has, whether built in or from its own tapsets. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether some of them start with this part, such as "timer" or "syscall". */
bool is_systemtap_name(const char *part, size_t length);
