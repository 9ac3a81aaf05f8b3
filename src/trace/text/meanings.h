/* Words for the numbers in the kernel's events. */
#pragma once

#include "trace/reader.h"

enum meaning {
    MEANS_NOTHING,
    MEANS_WAIT,
    MEANS_RESULT,
    MEANS_SIGNAL,
    MEANS_STATUS,
    MEANS_TASK,
};

enum meaning meaning_of(const struct trace_class *class, size_t field);
/* Appends a word that stands for the number, such as "ENOENT", or returns false if it has none. */
bool meaning_put(struct buf *out, enum meaning meaning, int64_t number);

/* Returns the name of the error in a system call's result, such as "ENOENT", or NULL. */
const char *syscall_error_name(int64_t result);
