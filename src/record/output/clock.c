#include "record/output/clock.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "record/process/machine.h"
#include "record/process/proc.h"

enum {
    SAMPLES = 5,
};

static uint64_t read_clock(clockid_t id)
{
    struct timespec now;

    clock_gettime(id, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

/* Both clocks at one moment: the best of several tries, in case we are interrupted. */
static void sample(uint64_t *ticks, uint64_t *monotonic)
{
    uint64_t least = UINT64_MAX;

    *ticks = *monotonic = 0;
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t before = machine_read_counter(), now = read_clock(CLOCK_MONOTONIC);
        uint64_t taken = machine_read_counter() - before;

        if (taken < least) {
            least = taken;
            *ticks = before + taken / 2;
            *monotonic = now;
        }
    }
}

void clock_start(struct clock *clock, bool may_use_counter)
{
    clock->uses_counter = may_use_counter && machine_has_counter();
    sample(&clock->start_ticks, &clock->start_monotonic);
    clock->start_time = read_clock(CLOCK_REALTIME);
    if (!clock->uses_counter)
        clock->start_ticks = clock->start_monotonic;
}

uint64_t clock_ticks(const struct clock *clock)
{
    return clock->uses_counter ? machine_read_counter() : read_clock(CLOCK_MONOTONIC);
}

uint64_t clock_frequency(const struct clock *clock)
{
    uint64_t ticks, monotonic;

    sample(&ticks, &monotonic);
    if (!clock->uses_counter || monotonic == clock->start_monotonic)
        return NANOSECONDS_PER_SECOND;
    return (uint64_t)((double)(ticks - clock->start_ticks) * 1e9 /
                      (double)(monotonic - clock->start_monotonic));
}

uint64_t clock_elapsed_nanoseconds(const struct clock *clock)
{
    return read_clock(CLOCK_MONOTONIC) - clock->start_monotonic;
}

static int64_t namespace_offset(void)
{
    static const char name[] = "monotonic";
    AUTO_BUF text = {0};
    char *at = proc_read(getpid(), "timens_offsets", &text) ? strstr(buf_text(&text), name) : NULL;

    if (!at)
        return 0;

    int64_t seconds = strtoll(at + strlen(name), &at, 10);
    return seconds * (int64_t)NANOSECONDS_PER_SECOND + strtoll(at, NULL, 10);
}

uint64_t clock_bridge_start(struct clock_bridge *bridge, const struct clock *clock)
{
    *bridge = (struct clock_bridge){clock, .offset = namespace_offset()};
    bridge->to = (struct clock_moment){clock->start_ticks, clock->start_monotonic - bridge->offset};
    return clock_bridge_extend(bridge);
}

static double rate_between(uint64_t ticks, uint64_t nanoseconds)
{
    return nanoseconds ? (double)ticks / (double)nanoseconds : 1;
}

uint64_t clock_bridge_extend(struct clock_bridge *bridge)
{
    const struct clock *clock = bridge->clock;
    uint64_t ticks, monotonic;

    sample(&ticks, &monotonic);
    ticks = clock->uses_counter ? ticks : monotonic;
    bridge->from = bridge->to;
    bridge->to = (struct clock_moment){ticks, monotonic - bridge->offset};
    bridge->rate =
        rate_between(ticks - bridge->from.ticks, bridge->to.nanoseconds - bridge->from.nanoseconds);
    bridge->mean_rate =
        rate_between(ticks - clock->start_ticks, monotonic - clock->start_monotonic);
    return bridge->to.nanoseconds;
}

uint64_t clock_bridge_age(const struct clock_bridge *bridge)
{
    return read_clock(CLOCK_MONOTONIC) - bridge->offset - bridge->to.nanoseconds;
}

uint64_t clock_bridge_ticks(const struct clock_bridge *bridge, uint64_t nanoseconds)
{
    bool is_after = nanoseconds > bridge->to.nanoseconds;
    const struct clock_moment *base = is_after ? &bridge->to : &bridge->from;
    int64_t distance = (int64_t)(nanoseconds - base->nanoseconds);
    double rate = is_after || distance < 0 ? bridge->mean_rate : bridge->rate;
    int64_t ticks = (int64_t)base->ticks + (int64_t)((double)distance * rate);

    return ticks > (int64_t)bridge->clock->start_ticks ? (uint64_t)ticks
                                                       : bridge->clock->start_ticks;
}
