/* Prints an event's fields, as text or as JSON. dump, export, view and cover all use this. */
#pragma once

#include "base/buf.h"
#include "trace/fields.h"

/*
 * Appends "position=1, name=tea" for an event that is not from a trace. Strings are not escaped, so
 * the caller must do that before showing the text.
 */
void describe_raw_fields(struct buf *out, const struct trace_class *class,
                         const struct trace_value *values);

/* The same for one value, without its name. */
void describe_raw_value(struct buf *out, enum trace_type type, const struct trace_value *value);

/* Describes the events of one trace, and caches what it has worked out about their classes. */
struct describer;

/* The schema must outlive the describer. */
NEVER_NULL struct describer *describer_new(const struct trace_schema *schema);
void describer_free(struct describer *describer);

/*
 * Appends "fd=3, result=-ENOENT", or a marker's formatted message, as one line of printable UTF-8.
 * Returns false if the event has neither fields nor a message.
 */
bool describe_event(struct describer *describer, struct buf *out, const struct trace_class *class,
                    const struct trace_value *values);

/*
 * Returns a marker's formatted message, not escaped, which is valid until the describer is used
 * again. Returns NULL if the class has no printf format, or if its fields do not suit the format.
 */
const char *describe_message(struct describer *describer, const struct trace_class *class,
                             const struct trace_value *values);

/*
 * Appends the fields as the members of a JSON object, without the braces. An unsigned integer above
 * `largest_number` is written as a string, for programs that would misread it as a number.
 */
void describe_args(struct buf *out, const struct trace_class *class,
                   const struct trace_value *values, uint64_t largest_number);

/*
 * Appends a comma and a JSON member named `key`, which gives the names of a kernel event's numbers:
 * ,"key":{"result":"-ENOENT"}. Appends nothing if none of the numbers has a name.
 */
void describe_meanings(struct describer *describer, struct buf *out, const char *key,
                       const struct trace_class *class, const struct trace_value *values);
