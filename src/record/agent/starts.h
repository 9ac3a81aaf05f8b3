/* Lists the programs that were made to load the agent, and have not yet confirmed that they did. */
#pragma once

#include "record/process/proc.h"
#include "runtime/protocol.h"

struct start {
    pid_t pid;
    char name[16];
    uint64_t bit; /* see struct agent_boot */
};

struct starts {
    VEC(struct start) pending;
};

/* Returns the start's bit, or 0 if none is free. */
uint64_t starts_add(struct starts *starts, struct control *control, pid_t pid, const char *name);
void starts_remove(struct starts *starts, pid_t pid);
/* Removes the programs that confirmed by setting their bit, as a fast start does. */
void starts_collect(struct starts *starts, struct control *control);
