#include "record/process/untraced.h"

#include <stdio.h>
#include <string.h>

struct untraced_process *untraced_add(untraced_list *list, pid_t pid, const char *name,
                                      const char *reason)
{
    struct untraced_process process = {.pid = pid, .last_pid = pid, .count = 1, .reason = reason};

    if (name)
        snprintf(process.name, sizeof process.name, "%s", name);
    else
        proc_name(pid, process.name);
    VEC_EACH (known, list) {
        if (!strcmp(known->reason, reason) && !strcmp(known->name, process.name)) {
            known->count += known->last_pid != pid;
            known->last_pid = pid;
            return known;
        }
    }
    VEC_PUSH(list, process);
    return &list->items[list->count - 1];
}
