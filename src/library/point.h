/* Reads a point: the record that a binary has for each tracepoint or marker. See sdtkit/abi.h. */
#pragma once

#include <fnmatch.h>
#include <sdtkit/abi.h>
#include <string.h>

/* What a marker has in place of the types of a tracepoint. */
#define MARKER_TYPES "*"

/* Follows an offset that counts from its own address. Returns NULL for an offset of 0. */
static inline void *offset_target(const int32_t *offset)
{
    return *offset ? (void *)((uintptr_t)offset + *offset) : NULL; // NOLINT(performance-*)
}

static inline const char *next_string(const char *text)
{
    return text + strlen(text) + 1;
}

static inline const char *point_name(const struct sdtkit_point_ *point)
{
    return (const char *)(point + 1);
}

static inline bool point_matches(const struct sdtkit_point_ *point, const char *pattern)
{
    return fnmatch(pattern, point_name(point), 0) == 0;
}

static inline const char *point_types(const struct sdtkit_point_ *point)
{
    return next_string(point_name(point));
}

static inline const char *point_field_names(const struct sdtkit_point_ *point)
{
    return next_string(point_types(point));
}

static inline const char *marker_argument_types(const struct sdtkit_point_ *point)
{
    return next_string(point_types(point));
}

static inline bool types_are_of_marker(const char *types)
{
    return *types == *MARKER_TYPES;
}

/* Whether a tracer is attached, and so has raised the point's semaphore. */
static inline bool point_is_watched(const struct sdtkit_point_ *point)
{
    return *(const volatile uint16_t *)offset_target(&point->semaphore);
}
