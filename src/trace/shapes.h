/*
 * Steps over runs of common events, for a caller that needs to know only that they are well formed,
 * and where and when they end. Recording a busy program takes the recorder about twice the CPU time
 * if each event goes through event_cursor_step().
 */
#pragma once

#include "trace/decode.h"

/*
 * By the first byte of an event with a tiny header: where its strings are, or 0 if it is not to be
 * stepped over. A shape's lowest byte is the size before the first string, and each higher one is
 * 1 more than the size after a string.
 */
struct event_shapes {
    uint64_t by_first_byte[256];
};

/* Says whether to step over a class's events. A class that has no shape never is. */
void event_shapes_set(struct event_shapes *shapes, const struct trace_class *class,
                      bool is_skipped);

/*
 * Moves `next` and `time` past such events, as long as they are well formed and end by `limit`.
 * Returns their number. Their times cannot go back.
 */
size_t event_shapes_skip(const struct event_shapes *shapes, struct event_cursor *cursor,
                         const uint8_t *limit);
