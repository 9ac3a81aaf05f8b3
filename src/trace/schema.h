/* What a trace says about its events: their classes, their clock and where they happened. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/vec.h"

enum {
    TRACE_FORMAT_VERSION = 1,
    TRACE_MAX_FIELDS = 32,
    TRACE_MAX_CLASSES = 1 << 18,
    TRACE_NAME_SIZE = 16,  /* of a process name, as in /proc/PID/comm */
    TRACE_THREAD_SIZE = 8, /* of the pid and tid in an event that names its thread */
    TRACE_NO_CPU = -1,
    TRACE_LOSS_CLASS = 0, /* every trace has sdtkit:lost(count) */
};

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)
/* Decades of any real clock. Readers that count signed nanoseconds since 1970 fail beyond it. */
#define TRACE_MAX_TICKS (UINT64_C(1) << 62)

enum trace_type {
    TRACE_U8,
    TRACE_U16,
    TRACE_U32,
    TRACE_U64,
    TRACE_S8,
    TRACE_S16,
    TRACE_S32,
    TRACE_S64,
    TRACE_POINTER, /* 8 bytes on every architecture */
    TRACE_DOUBLE,
    TRACE_STRING,
};

/* `size` is 1, 2, 4 or 8. */
static inline enum trace_type trace_integer_type(unsigned size, bool is_signed)
{
    return (is_signed ? TRACE_S8 : TRACE_U8) + __builtin_ctz(size);
}

static inline bool trace_type_is_signed(enum trace_type type)
{
    return type >= TRACE_S8 && type <= TRACE_S64;
}

/* In bytes; 0 for a string. */
static inline size_t trace_type_size(enum trace_type type)
{
    return type <= TRACE_S64 ? (size_t)1 << type % 4 : type == TRACE_STRING ? 0 : 8;
}

struct trace_field {
    const char *name; /* a C identifier, unique in its class */
    enum trace_type type;
};

/* Classes may share a name, as when two sites of a probe differ in width. */
struct trace_class {
    const char *name; /* "provider:probe" */
    const struct trace_field *fields;
    size_t field_count;
    const char *format; /* a marker's printf format, or NULL */
    /* For a buffer that threads share: a 4-byte pid and a 4-byte tid come before the fields. */
    bool names_thread;

    /* The schema fills these in. */
    bool has_strings;
    uint32_t id;
    size_t fixed_size; /* of all that follows the header, without strings */
};

struct trace_clock {
    const char *source; /* for people: "tsc", "monotonic" */
    uint64_t frequency; /* ticks a second */
    uint64_t start_ticks;
    uint64_t start_time; /* the same moment, in nanoseconds since 1970 */
};

/* Where a run of events happened: in one thread, or on one CPU. */
struct trace_origin {
    uint32_t pid;
    uint32_t tid;
    int32_t cpu;                /* or TRACE_NO_CPU */
    char name[TRACE_NAME_SIZE]; /* of the process, with a NUL; may be empty */
};

/* A fact about the whole recording, such as its "command" or "hostname". */
struct trace_property {
    const char *name; /* a C identifier */
    const char *value;
};

/* All that the metadata file holds. A zeroed schema is empty. It owns its classes and text. */
struct trace_schema {
    struct trace_clock clock;
    bool is_complete; /* the recorder ended the trace, and wrote all that it had */
    uint64_t end_ticks;
    uint64_t packet_count; /* of those with events, once it is complete */
    VEC(struct trace_property) properties;
    VEC(struct trace_class *) classes; /* by id */
    struct arena arena;
};

extern const struct trace_class trace_loss_class;

/* Why the class cannot be in a trace, or NULL. */
const char *trace_class_fault(const struct trace_class *class);
/* Copies a class that has no fault, and gives it the next id. */
struct trace_class *trace_schema_add(struct trace_schema *schema, const struct trace_class *class);
/* Returns NULL if the trace lacks the property. */
const char *trace_schema_property(const struct trace_schema *schema, const char *name);
void trace_schema_free(struct trace_schema *schema);
