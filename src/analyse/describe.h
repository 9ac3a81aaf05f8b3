/* An event's fields as text, for dump, export and view. */
#pragma once

#include "base/buf.h"
#include "trace/reader.h"

struct describer;

/* The schema must outlive the describer. */
NEVER_NULL struct describer *describer_new(const struct trace_schema *schema);
void describer_free(struct describer *describer);

/* Appends "result=-2 ENOENT", or a marker's message: printable UTF-8, on one line, maybe empty. */
void describe_event(struct describer *describer, struct buf *out, const struct trace_event *event);
