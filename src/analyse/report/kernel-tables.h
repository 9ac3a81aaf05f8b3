/* Prints the report's tables that need kernel events: time by state, and system calls. */
#pragma once

#include "analyse/report/summary.h"
#include "analyse/report/text-options.h"
#include "analyse/report/text-table.h"

/* Adds a cell such as "worker 100/101". */
void add_thread_name(struct table *table, const struct summary *summary,
                     const struct thread_figures *thread);

/* `probe_share` is how much of the time at hand the recording of probes may have taken. */
const char *label_state(const struct scope *scope, enum thread_state state, double probe_share);

/* Prints TIME IN SPAN and SYSTEM CALL BY SPAN. */
void print_span_splits(const struct summary *summary, const struct text_options *options,
                       FILE *stream);
/* Prints the time by state, and the system calls, of processes and threads. */
void print_task_splits(const struct summary *summary, const struct text_options *options,
                       FILE *stream);
