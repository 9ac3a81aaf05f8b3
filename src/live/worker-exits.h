/*
 * Finds out how the processes of a recording ended, without the kernel's events.
 *
 * Only a process's parent and its tracer can wait for it. But from Linux 6.15 a pidfd gives anyone
 * the status, once the parent has waited. The pidfd must have been opened before then, so each
 * process gets one when its first events arrive, or else in a scan of /proc. Until the parent
 * waits, the status is in /proc.
 */
#pragma once

#include "analyse/timeline/hash-index.h"
#include "record/process/proc.h"

/* Set the first three members of a zeroed value. */
struct worker_exits {
    const pid_list *roots; /* of the process tree; none for the recorder's descendants */
    void (*ended)(void *context, pid_t pid, int status);
    void *context;

    VEC(struct worker *) workers;
    struct hash_index by_pid;
    size_t max_count; /* 0 until the first poll, and on a kernel that cannot tell us */
    pid_list scanned; /* all processes, at the latest scan */
    unsigned poll_count;
};

void worker_exits_watch(struct worker_exits *exits, pid_t pid);
/* For a status that the caller has by other means. Calls `ended`, unless that has been done. */
void worker_exits_take(struct worker_exits *exits, pid_t pid, int status);
/* Calls `ended` for each process that has. The command must have been started already. */
void worker_exits_poll(struct worker_exits *exits);
void worker_exits_free(struct worker_exits *exits);
