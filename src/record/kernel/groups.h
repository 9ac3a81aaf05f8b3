/* The groups of kernel events that a user chooses from. A set of them is a bit mask. */
#pragma once

#include "base/error.h"

enum {
    GROUP_SYSCALLS = 1 << 0,
    GROUP_FAULTS = 1 << 1,
    GROUP_IRQS = 1 << 2,
    GROUP_SOFTIRQS = 1 << 3,
    GROUP_SCHED = 1 << 4,
    GROUP_PROCESS = 1 << 5, /* always recorded, since names and the tree come from it */
    GROUP_SIGNALS = 1 << 6,
    GROUP_TIMERS = 1 << 7,
    GROUP_PAGES = 1 << 8,
    GROUP_PAGEWAIT = 1 << 9,
    GROUP_SWAP = 1 << 10,
    GROUP_NET = 1 << 11,
    GROUP_BLOCK = 1 << 12,

    EVERY_GROUP = 2 * GROUP_BLOCK - 1,
    DEFAULT_GROUPS = GROUP_SYSCALLS | GROUP_FAULTS | GROUP_IRQS | GROUP_SOFTIRQS | GROUP_SCHED |
                     GROUP_PROCESS | GROUP_SIGNALS | GROUP_BLOCK,
    PERF_GROUPS = GROUP_FAULTS | GROUP_SCHED | GROUP_PROCESS,
};

/* Adds the groups of a list such as "default,net". The error has no place. */
bool groups_parse(const char *list, unsigned *groups, struct error *error);
void groups_put(struct buf *text, unsigned groups, const char *separator);
