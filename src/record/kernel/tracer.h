/*
 * Adds the kernel's events to a trace: by BPF if it may, and else by perf.
 *
 * BPF programs (bpf/, programs.c) and perf (perf.c) fill a ring for each CPU. Their records are
 * copied to queues, merged by time (queues.c), given names (events.c) and encoded (packets.c).
 */
#pragma once

#include "findings/findings.h"
#include "record/kernel/options.h"
#include "record/output/output.h"

struct tracer;

/*
 * Loads and attaches, but records nothing yet. `pids` is empty for a command, and is not copied.
 * Returns NULL on failure.
 */
struct tracer *tracer_open(const struct kernel_options *options, const pid_list *pids,
                           struct error *error);
/* The next child of this process is the `command`. `agent_segment` may be -1. */
void tracer_start(struct tracer *tracer, struct output *output, const char *command,
                  int agent_segment);
/* The kernel does not wait, so call this again within the nanoseconds that it returns. */
uint64_t tracer_drain(struct tracer *tracer);
/* Describes the threads that are there now, as at the start of a recording. */
void tracer_take_snapshot(struct tracer *tracer);
void tracer_flush(struct tracer *tracer);
/* Ends the kernel's events, and with them the trace's time. */
void tracer_end(struct tracer *tracer);
/* After tracer_end(): writes the last events, and adds findings for what is missing. */
void tracer_stop(struct tracer *tracer, struct findings *findings);
/* Detaching from the kernel is slow, so finish the trace first. */
void tracer_detach(struct tracer *tracer);

uint64_t tracer_event_count(const struct tracer *tracer);
uint64_t tracer_lost_count(const struct tracer *tracer);
bool tracer_has_exit_statuses(const struct tracer *tracer);
/* "bpf" or "perf" */
const char *tracer_source(const struct tracer *tracer);
void tracer_free(struct tracer *tracer);
