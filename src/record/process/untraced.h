/* The processes that were not traced, or not to their end, so that the summary can name them. */
#pragma once

#include "record/process/proc.h"

/* Processes with the same name and reason share one entry. */
struct untraced_process {
    char name[16];
    pid_t pid; /* of the first such process */
    pid_t last_pid;
    size_t count;
    const char *reason;
    bool hides_nothing; /* every file that it loaded while the command ran is known */
};

typedef VEC(struct untraced_process) untraced_list;

/* A NULL `name` is read from /proc. `reason` is not copied. The next call may move the result. */
struct untraced_process *untraced_add(untraced_list *list, pid_t pid, const char *name,
                                      const char *reason);
