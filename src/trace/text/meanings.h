/* Gives names to the numbers in kernel events, such as errors and signals. */
#pragma once

#include "base/buf.h"
#include "trace/schema.h"

/* What kind of number a field holds. */
enum meaning {
    MEANS_NOTHING, /* an ordinary number, or not an integer */
    MEANS_WAIT,    /* an enum kernel_wait */
    MEANS_RESULT,  /* a system call's result */
    MEANS_SIGNAL,
    MEANS_STATUS,    /* an exit status, as from wait() */
    MEANS_DIRECTORY, /* a descriptor, or AT_FDCWD */
    MEANS_TASK,      /* a pid or tid */
};

enum meaning meaning_of(const struct trace_class *class, size_t field);
/* Appends the number's name, such as "-ENOENT" or "SIGINT". Returns false if it has no name. */
bool meaning_put(struct buf *out, enum meaning meaning, int64_t number);

/* Returns the name of the error in a system call's result, such as "ENOENT", or NULL. */
const char *syscall_error_name(int64_t result);
