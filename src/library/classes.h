/*
 * A class is the name and fields of a kind of event. Classes are kept in a lock-free hash table for
 * the life of the process, so these functions are safe in a signal handler.
 */
#pragma once

#include <sdtkit/abi.h>

#include "library/sanitizer.h"
#include "trace/format.h"

struct sdtkit_class {
    struct sdtkit_class *next;
    uint64_t registration; /* (the trace's number << 32) | the class's id in that trace */
    uint32_t max_size;     /* of an event */
    uint32_t count;        /* of fields */
    bool has_errno;        /* for %m: errno is one more field, after `count` */
    uint8_t sizes[SDTKIT_MAX_FIELDS]; /* 0 for a string */
    struct format_argument fields[SDTKIT_MAX_FIELDS];
    const char *format; /* or NULL */
    uint32_t text_size;
    char text[]; /* the four strings of a COLLECT_CLASS request */
};

/* These return NULL if the class cannot be recorded. Equal arguments give the same class. */
const struct sdtkit_class *class_with_fields(const char *name, const char *types,
                                             const char *field_names);
const struct sdtkit_class *class_with_format(const char *name, const char *format);
