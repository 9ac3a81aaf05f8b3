#include "record/agent/starts.h"

#include <stdio.h>

static void remove_matching(struct starts *starts, pid_t pid, uint64_t bits)
{
    for (size_t i = starts->pending.count; i--;)
        if (starts->pending.items[i].pid == pid || starts->pending.items[i].bit & bits)
            starts->pending.items[i] = starts->pending.items[--starts->pending.count];
}

void starts_remove(struct starts *starts, pid_t pid)
{
    remove_matching(starts, pid, 0);
}

void starts_collect(struct starts *starts, struct control *control)
{
    remove_matching(starts, 0, __atomic_exchange_n(&control->started, 0, __ATOMIC_RELAXED));
}

uint64_t starts_add(struct starts *starts, struct control *control, pid_t pid, const char *name)
{
    struct start start = {.pid = pid};
    uint64_t taken = 0;

    starts_collect(starts, control);
    VEC_EACH (other, &starts->pending)
        taken |= other->bit;
    start.bit = ~taken & (taken + 1);
    snprintf(start.name, sizeof start.name, "%s", name);
    VEC_PUSH(&starts->pending, start);
    return start.bit;
}
