/*
 * Listing, enabling and disabling sites, connecting to markers, and the program's own trace.
 * See libsdtkit(3). A function that returns int gives 0, or an errno value negated.
 */
#ifndef SDTKIT_SDTKIT_H
#define SDTKIT_SDTKIT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct sdtkit_site {
    const char *name; /* "provider:name" */
    const char *file;
    unsigned line;
    bool is_marker;
    bool is_active; /* a hit calls a function, or goes into the program's own trace */
    bool is_nop;    /* a hit does not even test a flag */
};

/* Returns the sites of every loaded binary, or NULL without memory. One free() releases them. */
struct sdtkit_site *sdtkit_sites(size_t *count);

/* Sites start enabled. The last glob that matches "provider:name" decides, now and after dlopen. */
int sdtkit_enable(const char *pattern);
int sdtkit_disable(const char *pattern);

typedef void sdtkit_marker_probe(void *data, const char *name, const char *format,
                                 va_list arguments);

/* The pattern is a glob for "provider:name". */
int sdtkit_marker_connect(const char *pattern, sdtkit_marker_probe *function, void *data);
int sdtkit_marker_disconnect(const char *pattern, sdtkit_marker_probe *function, void *data);

/* Returns when no function that was disconnected or disabled before the call is running. */
int sdtkit_synchronize(void);

enum {
    SDTKIT_TRACE_REPLACE = 1, /* replace an earlier trace at the path */
    SDTKIT_TRACE_DISCARD = 2  /* a full buffer drops events and counts them, rather than wait */
};

/* Records the sites that match the glob (NULL for none), and the events of sdtkit_write(3). */
int sdtkit_trace_start(const char *path, const char *pattern, unsigned flags);
int sdtkit_trace_stop(void);
/* A message for this thread's last failure of those two, valid until its next. */
const char *sdtkit_trace_error(void);

/* The functions below are safe in a signal handler, and leave errno unchanged. */

__attribute__((__format__(__printf__, 2, 3))) int sdtkit_write(const char *name, const char *format,
                                                               ...);
__attribute__((__format__(__printf__, 2, 0))) int
sdtkit_vwrite(const char *name, const char *format, va_list arguments);

enum sdtkit_type {
    SDTKIT_U8,
    SDTKIT_U16,
    SDTKIT_U32,
    SDTKIT_U64,
    SDTKIT_S8,
    SDTKIT_S16,
    SDTKIT_S32,
    SDTKIT_S64,
    SDTKIT_POINTER,
    SDTKIT_DOUBLE,
    SDTKIT_STRING
};

enum {
    SDTKIT_MAX_FIELDS = 12
};

struct sdtkit_field {
    const char *name;
    enum sdtkit_type type;
};

struct sdtkit_class;

/* An event that is being written. */
struct sdtkit_event {
    uint64_t opaque[16];
};

/* The class lasts as long as the process. Returns NULL if it is invalid or there is no memory. */
const struct sdtkit_class *sdtkit_define(const char *name, const struct sdtkit_field *fields,
                                         size_t count);

/* If this returns true, put each field in order and then commit. If false, do neither. */
bool sdtkit_reserve(struct sdtkit_event *event, const struct sdtkit_class *event_class);
void sdtkit_put_integer(struct sdtkit_event *event, uint64_t value);
void sdtkit_put_double(struct sdtkit_event *event, double value);
void sdtkit_put_string(struct sdtkit_event *event, const char *text);
/* Fails if the fields are not those of the class, and counts the event as lost. */
int sdtkit_commit(struct sdtkit_event *event);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
