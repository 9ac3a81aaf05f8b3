/* The parts of the report's text that come from the kernel's events. */
#pragma once

#include "analyse/report/summary.h"
#include "analyse/report/text-table.h"

void add_thread_name(struct table *table, const struct summary *summary,
                     const struct thread_figures *thread);

/* Where the time of each pair's spans went. */
void print_span_splits(const struct summary *summary, const struct text_limits *limits,
                       FILE *stream);
/* Where the time of each process and thread went, and their system calls. */
void print_task_splits(const struct summary *summary, const struct text_limits *limits,
                       FILE *stream);
