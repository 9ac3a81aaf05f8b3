#include "record/clock.h"

#include <time.h>

#include "record/arch/machine.h"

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
