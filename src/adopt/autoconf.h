/* What configure.ac does, as autoconf traces it. */
#pragma once

#include "adopt/changes.h"

struct macro_call {
    const char *macro; /* one of those that trace.sh names */
    const char *file;
    unsigned line;
    struct words arguments;
};

/* A zeroed trace is empty. */
struct trace {
    const char *configure; /* configure.ac or configure.in */
    VEC(struct macro_call) calls;
    struct words macro_directories; /* where aclocal looks in the project, best first */
};

/* Traces the project in the current directory. */
bool trace_read(struct trace *trace, struct changes *changes, struct error *error);
void trace_free(struct trace *trace);

/* The macro's next call after `previous`, or its first if that is NULL; NULL if there is none. */
const struct macro_call *trace_next(const struct trace *trace, const char *macro,
                                    const struct macro_call *previous);
#define EACH_CALL(call, trace, macro)                                                              \
    for (const struct macro_call *(call) = NULL; ((call) = trace_next(trace, macro, call));)

/* The macro's first call with this first argument, or NULL. */
const struct macro_call *trace_find(const struct trace *trace, const char *macro,
                                    const char *argument);
/* Counts from 1, as m4 does. Returns "" for an argument or a call that is absent. */
const char *call_argument(const struct macro_call *call, size_t number);
