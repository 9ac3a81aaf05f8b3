/* The part of a trace that --from and --to select. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In nanoseconds since the trace's start. Both ends are included. */
struct time_window {
    uint64_t from;
    uint64_t to;
};

static inline uint64_t time_earlier(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static inline uint64_t time_later(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static inline bool window_has(const struct time_window *window, uint64_t time)
{
    return time >= window->from && time <= window->to;
}

/* Shortens a period to its part inside the window. Returns false if no part of it is inside. */
static inline bool window_clip(const struct time_window *window, uint64_t *start, uint64_t *end)
{
    *start = time_later(*start, window->from);
    *end = time_earlier(*end, window->to);
    return *start <= *end;
}
