/* Decides whether a new program may have the agent, and makes it start there. */
#pragma once

#include "record/agent/shared.h"
#include "record/agent/starts.h"
#include "record/process/untraced.h"

/* What is known about a program before its exec has finished. Zeroed, it is worked out afresh. */
struct next_program {
    bool can_have_agent;
    char name[16];
};

/* Reads /proc while the kernel is still busy with the thread's exec, which shortens its stop. */
void boot_expect(struct next_program *next, const struct shared *shared, pid_t tid,
                 const char *name);
/* For a program that is stopped at its exec. Checks again if `next` may be out of date. */
void boot_confirm(struct next_program *next, struct shared *shared, pid_t pid,
                  const struct proc_auxiliary *auxiliary, untraced_list *untraced);
/* Returns whether the stopped program will start in the agent. */
bool boot_agent(const struct shared *shared, struct starts *starts, pid_t pid, const char *name,
                uint64_t vdso);
