/* Prints a span's label, and the arguments of the probes that began and ended it. */
#pragma once

#include "analyse/timeline/timeline-observer.h"

/* Appends the label, not escaped. Returns false if the span has none. */
bool span_put_label(struct buf *out, const struct timeline_span *span);
/* Whether the span has a label, and that is a string. */
bool span_label_is_text(const struct timeline_span *span);
/* Returns "app:query", or "app:query SELECT 1" with a label. The result may point into `scratch`.
 */
const char *span_name(struct buf *scratch, const struct timeline_span *span);
/* Appends "id=1, name=tea", not escaped. Appends nothing for a probe that was not seen. */
void span_probe_put_text(struct buf *out, const struct span_probe *probe);
/* Appends the members of a JSON object, as describe_args() does. */
void span_probe_put_members(struct buf *out, const struct span_probe *probe,
                            uint64_t largest_number);
