/*
 * Estimates how much of a thread's time went to recording its probes. A trace says how each probe
 * was recorded, and each way has a typical cost. A hit counts for that cost, or for the time until
 * the thread's next hit if that is less.
 */
#pragma once

#include "analyse/timeline/selection.h"
#include "analyse/timeline/time-window.h"

/* One thread's estimate. A zeroed value has seen no hit. */
struct probe_cost {
    uint64_t total; /* of the hits before the latest */
    uint64_t latest_time;
    uint64_t latest_cost;
};

/*
 * Returns the nanoseconds that a hit typically takes, by class id, and 0 for what is not a probe.
 * Returns NULL if the trace does not say how its probes were recorded.
 */
uint32_t *probe_costs_by_class(const struct selection *selection, struct arena *arena);

static inline void probe_cost_take_hit(struct probe_cost *cost, uint64_t time, uint32_t typical)
{
    cost->total += time_earlier(time - cost->latest_time, cost->latest_cost);
    cost->latest_time = time;
    cost->latest_cost = typical;
}
