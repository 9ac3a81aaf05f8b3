/* Applies a marker's format to its arguments. */
#pragma once

#include "base/buf.h"
#include "trace/reader.h"

/* Appends what printf() would print. Returns false if the fields do not suit the format. */
bool message_put(struct buf *out, const struct trace_class *class,
                 const struct trace_value *values);
