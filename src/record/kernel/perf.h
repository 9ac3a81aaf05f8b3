/*
 * What perf_event_open() gives to any user: switches, faults in user code and the life of
 * processes. When BPF is in use, perf only reports mappings of code, since /proc loses those when a
 * process ends.
 */
#pragma once

#include <linux/perf_event.h>

#include "record/kernel/options.h"
#include "record/kernel/queues.h"
#include "record/process/proc.h"

struct perf;

/*
 * Watches the `threads` and all that they start; if there are none, the whole system or what this
 * process goes on to execute. With no groups it gives only mappings. Returns NULL, with errno.
 */
struct perf *perf_open(const struct kernel_options *options, unsigned groups,
                       const pid_list *threads, struct queues *queues);
void perf_set_recording(struct perf *perf, bool is_recording);
void perf_drain(struct perf *perf, bool is_last);
void perf_free(struct perf *perf);

/* The attributes of a software event, with every occurrence sampled. */
struct perf_event_attr perf_counter(int counter);
/* The type of "kprobe" or "uprobe" events, or -1 if this kernel has none. */
int perf_source_type(const char *name);
int perf_open_event(const struct perf_event_attr *attributes, pid_t tid, int cpu);
