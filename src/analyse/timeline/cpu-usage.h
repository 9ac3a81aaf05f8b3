/* Follows each CPU through the kernel's events: its idle and busy time, and its lost events. */
#pragma once

#include "analyse/timeline/time-window.h"
#include "trace/kernel.h"
#include "trace/reader.h"

struct cpu_usage {
    /* Summed over all CPUs, within the window. Both stay 0 unless `counts_idle_time` is set. */
    uint64_t idle_time;
    uint64_t busy_time;
    /*
     * How many CPUs are in a gap: they have lost events and had none since. While any is, a thread
     * that seems to be waiting may really be running there.
     */
    size_t cpus_in_gap;

    const struct time_window *window;
    bool counts_idle_time;
    uint64_t first_time;        /* of the first event on any CPU, or UINT64_MAX */
    VEC(struct cpu_state) cpus; /* by number */
};

/* The window must outlive the usage. */
void cpu_usage_start(struct cpu_usage *usage, const struct time_window *window,
                     bool counts_idle_time);
void cpu_usage_take_event(struct cpu_usage *usage, const struct trace_event *event,
                          enum kernel_event kind);
/*
 * Takes an sdtkit:lost event, and sets `gap_start` to the time of the CPU's previous event. Returns
 * false if the loss is not a CPU's.
 */
bool cpu_usage_take_loss(struct cpu_usage *usage, const struct trace_event *event,
                         uint64_t *gap_start);
/* Starts afresh at a flight recorder's gap, whose time is neither idle nor busy. */
void cpu_usage_pause(struct cpu_usage *usage, uint64_t time);
/* Counts the time from each CPU's last event to the end of the trace. */
void cpu_usage_finish(struct cpu_usage *usage, uint64_t end);
void cpu_usage_free(struct cpu_usage *usage);
