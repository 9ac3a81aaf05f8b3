/* The classes of events that the process has written. Safe in a signal handler. */
#pragma once

#include <sdtkit/abi.h>

#include "library/sanitizer.h"
#include "trace/format.h"

struct sdtkit_class {
    struct sdtkit_class *next;
    uint64_t registration; /* the number of a trace << 32 | its id there */
    uint32_t max_size;     /* of an event */
    uint32_t count;
    bool has_errno;                   /* as a field after those that are counted */
    uint8_t sizes[SDTKIT_MAX_FIELDS]; /* 0 for a string */
    struct format_argument fields[SDTKIT_MAX_FIELDS];
    const char *format; /* or NULL */
    uint32_t text_size;
    char text[]; /* as for COLLECT_CLASS */
};

/* These return NULL if the class cannot be recorded. Equal classes are kept once. */
const struct sdtkit_class *class_with_fields(const char *name, const char *types,
                                             const char *field_names);
const struct sdtkit_class *class_with_format(const char *name, const char *format);
