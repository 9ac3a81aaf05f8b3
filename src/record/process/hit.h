/* One firing of a probe that the recorder handles singly, and not in a thread's ring. */
#pragma once

#include "record/process/object.h"

struct hit {
    struct target *target;
    struct trace_origin origin;
    uint64_t time;
    uint32_t unreadable;   /* a bit for each number that could not be read */
    const uint8_t *fields; /* the arguments, encoded as in the trace */
    size_t size;

    /* For a site that keeps stacks: where it is, and the registers of the thread that waits there.
     */
    uint64_t address;
    const uint64_t *registers; /* or NULL */
    uint32_t class_id;         /* of the fields, if it is not the site's own; or 0 */
};
