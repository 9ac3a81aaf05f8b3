#include "analyse/timeline/cpu-usage.h"

enum {
    MAX_CPUS = 1 << 16,
};

struct cpu_state {
    bool has_events;
    bool is_idle;
    bool is_in_gap;     /* it has lost events, and had none since */
    uint64_t last_time; /* of its latest event */
};

void cpu_usage_start(struct cpu_usage *usage, const struct time_window *window,
                     bool counts_idle_time)
{
    *usage = (struct cpu_usage){
        .window = window, .counts_idle_time = counts_idle_time, .first_time = UINT64_MAX};
}

/* Returns NULL for TRACE_NO_CPU, and for a number that no real machine has. */
static struct cpu_state *find_cpu(struct cpu_usage *usage, int32_t number)
{
    if (number < 0 || number >= MAX_CPUS)
        return NULL;
    while (usage->cpus.count <= (size_t)number)
        VEC_PUSH(&usage->cpus, (struct cpu_state){0});
    return &usage->cpus.items[number];
}

static void set_gap(struct cpu_usage *usage, struct cpu_state *cpu, bool is_in_gap)
{
    if (is_in_gap && !cpu->is_in_gap)
        usage->cpus_in_gap++;
    if (!is_in_gap && cpu->is_in_gap)
        usage->cpus_in_gap--;
    cpu->is_in_gap = is_in_gap;
}

/* Counts the time since the CPU's previous event as idle or as busy. */
static void count_time(struct cpu_usage *usage, const struct cpu_state *cpu, uint64_t end,
                       bool was_idle)
{
    uint64_t start = cpu->has_events ? cpu->last_time : usage->first_time;

    if (cpu->is_in_gap || !window_clip(usage->window, &start, &end))
        return;
    if (was_idle)
        usage->idle_time += end - start;
    else
        usage->busy_time += end - start;
}

static void follow_idling(struct cpu_usage *usage, struct cpu_state *cpu,
                          const struct trace_event *event, enum kernel_event kind)
{
    uint32_t previous_tid = event->tid, next_tid = event->tid;

    if (kind == KERNEL_SWITCH_IN)
        previous_tid = trace_event_number(event, 0);
    if (kind == KERNEL_SWITCH_OUT)
        next_tid = trace_event_number(event, 1);
    usage->first_time = time_earlier(usage->first_time, event->time);
    count_time(usage, cpu, event->time, previous_tid == KERNEL_IDLE_THREAD);
    cpu->has_events = true;
    cpu->is_idle = next_tid == KERNEL_IDLE_THREAD;
}

void cpu_usage_take_event(struct cpu_usage *usage, const struct trace_event *event,
                          enum kernel_event kind)
{
    struct cpu_state *cpu = find_cpu(usage, event->cpu);

    if (!cpu)
        return;
    if (usage->counts_idle_time)
        follow_idling(usage, cpu, event, kind);
    cpu->last_time = event->time;
    set_gap(usage, cpu, false);
}

bool cpu_usage_take_loss(struct cpu_usage *usage, const struct trace_event *event,
                         uint64_t *gap_start)
{
    struct cpu_state *cpu = find_cpu(usage, event->cpu);

    if (!cpu)
        return false;
    *gap_start = cpu->last_time;
    cpu->has_events = true;
    cpu->last_time = event->time;
    /* The recorder marks the end of a gap with a loss whose count is 0. */
    set_gap(usage, cpu, trace_event_loss(event) > 0);
    return true;
}

void cpu_usage_finish(struct cpu_usage *usage, uint64_t end)
{
    VEC_EACH (cpu, &usage->cpus)
        if (usage->counts_idle_time && cpu->has_events)
            count_time(usage, cpu, end, cpu->is_idle);
}

void cpu_usage_pause(struct cpu_usage *usage, uint64_t time)
{
    cpu_usage_finish(usage, time);
    usage->cpus.count = usage->cpus_in_gap = 0;
    usage->first_time = UINT64_MAX;
}

void cpu_usage_free(struct cpu_usage *usage)
{
    VEC_FREE(&usage->cpus);
}
