/* Formats the message of a marker: an event whose class has a printf format. */
#pragma once

#include "base/buf.h"
#include "trace/fields.h"

/* Shown in place of a string whose pointer was null or bad. */
#define UNREADABLE_MARK "<unreadable>"
/* Shown after a string of which only the start was recorded. */
#define CUT_MARK "<cut>"

/* Appends what printf() would print. Returns false if the fields do not suit the format. */
bool message_put(struct buf *out, const struct trace_class *class,
                 const struct trace_value *values);
