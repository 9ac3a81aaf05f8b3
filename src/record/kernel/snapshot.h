/* The threads that are there when recording starts, as /proc shows them. */
#pragma once

#include "record/kernel/queues.h"
#include "record/process/proc.h"

/* Adds the threads of the processes and their descendants, except ours. None means all. */
void snapshot_list(const pid_list *pids, pid_list *threads);
/* Leaves out any thread whose fork is in the queues already. */
void snapshot_take(const pid_list *threads, uint64_t time, const struct queues *queues,
                   struct queue *queue);
/* Whether the thread is there, and has not begun to exit. */
bool snapshot_is_running_on(pid_t tid);
