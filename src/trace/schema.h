/* The description of a trace: its classes of events and their fields, its clock and properties. */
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
    TRACE_LOSS_CLASS = 0, /* the id of sdtkit:lost(count), which every trace has */
};

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)
/*
 * The writer refuses a later time. It is decades of any real clock, and other CTF readers, which
 * count signed nanoseconds since 1970, would overflow beyond it.
 */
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

/* Returns the size in bytes, or 0 for a string, whose size varies. */
static inline size_t trace_type_size(enum trace_type type)
{
    static const uint8_t sizes[] = {
        [TRACE_U8] = 1,      [TRACE_U16] = 2,    [TRACE_U32] = 4,    [TRACE_U64] = 8,
        [TRACE_S8] = 1,      [TRACE_S16] = 2,    [TRACE_S32] = 4,    [TRACE_S64] = 8,
        [TRACE_POINTER] = 8, [TRACE_DOUBLE] = 8, [TRACE_STRING] = 0,
    };

    return sizes[type];
}

struct trace_field {
    const char *name; /* a C identifier, unique in its class */
    enum trace_type type;
};

/*
 * A kind of event. Two classes may share a name, as when a probe's argument has a different width
 * at two sites.
 */
struct trace_class {
    const char *name; /* "provider:probe" */
    const struct trace_field *fields;
    size_t field_count;
    const char *format; /* a marker's printf format, or NULL */
    /* The fields that have the tags @key and @label, counted from 1; or 0. */
    unsigned key_field;
    unsigned label_field;
    bool aborts; /* it has the tag @aborts */
    /* Each event has a 4-byte pid and tid before its fields, since threads share its buffer. */
    bool names_thread;

    /* trace_schema_add() fills these in. */
    bool has_strings;
    uint32_t id;
    size_t fixed_size; /* of an event's bytes after its header, not counting strings */
};

struct trace_clock {
    const char *source; /* for people: "tsc", "monotonic" */
    uint64_t frequency; /* ticks a second */
    uint64_t start_ticks;
    uint64_t start_time; /* the same moment, in nanoseconds since 1970 */
};

/* In nanoseconds. */
static inline double trace_tick_length(const struct trace_clock *clock)
{
    return NANOSECONDS_PER_SECOND / (double)clock->frequency;
}

/* The result is at most TRACE_MAX_TICKS, so it can be added to a time. */
static inline uint64_t trace_ticks_in(const struct trace_clock *clock, uint64_t nanoseconds)
{
    double ticks = (double)nanoseconds / trace_tick_length(clock);

    return ticks < (double)TRACE_MAX_TICKS ? (uint64_t)ticks : TRACE_MAX_TICKS;
}

/* Whose buffer a packet's events came from: one thread's, or one CPU's. */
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
    bool is_complete; /* the recorder finished normally, and no write failed */
    uint64_t end_ticks;
    uint64_t packet_count; /* of packets that hold events; 0 until the trace is complete */
    VEC(struct trace_property) properties;
    VEC(struct trace_class *) classes; /* by id */
    struct arena arena;
};

extern const struct trace_class trace_loss_class;

/* Returns NULL if the class is valid, or else a message that says why it cannot be in a trace. */
const char *trace_class_fault(const struct trace_class *class);
/* Returns the number of the field with this name, counted from 1. Returns 0 for none, or NULL. */
unsigned trace_class_field(const struct trace_class *class, const char *name);
/* Adds a copy of a valid class, gives the copy the next id, and returns it. */
struct trace_class *trace_schema_add(struct trace_schema *schema, const struct trace_class *class);
/* Adds the property, or gives it a new value. */
void trace_schema_set_property(struct trace_schema *schema, const char *name, const char *value);
/* Brings a schema up to a later state of the same trace. Its classes stay where they are. */
void trace_schema_update(struct trace_schema *schema, const struct trace_schema *later);
/* Returns NULL if the trace lacks the property. */
const char *trace_schema_property(const struct trace_schema *schema, const char *name);
void trace_schema_free(struct trace_schema *schema);
