/* An event's fields as text, for dump, export and view. */
#pragma once

#include "base/buf.h"
#include "trace/reader.h"

struct describer;

/* The schema must outlive the describer. */
NEVER_NULL struct describer *describer_new(const struct trace_schema *schema);
void describer_free(struct describer *describer);

/*
 * Appends "fd=3, result=-ENOENT", or a marker's message, as one line of printable UTF-8. Returns
 * false if the event has neither fields nor a message.
 */
bool describe_event(struct describer *describer, struct buf *out, const struct trace_event *event);

/* A marker's message as it is, until the describer's next use; or NULL. */
const char *describe_message(struct describer *describer, const struct trace_class *class,
                             const struct trace_value *values);
/* Appends the fields as the members of a JSON object. */
void describe_args(struct describer *describer, struct buf *out, const struct trace_class *class,
                   const struct trace_value *values);
/* The same, but an integer from 2^63 up is a string, since Perfetto would show it as negative. */
void describe_args_for_perfetto(struct describer *describer, struct buf *out,
                                const struct trace_class *class, const struct trace_value *values);
/* The same for the words that stand for numbers, between two texts; nothing if there are none. */
void describe_meanings(struct describer *describer, struct buf *out,
                       const struct trace_class *class, const struct trace_value *values,
                       const char *before, const char *after);
