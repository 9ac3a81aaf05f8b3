/* Writes a selection in the Trace Event Format, the JSON that Perfetto and chrome://tracing read.
 */
#pragma once

#include "analyse/timeline/pairs.h"

/* A failure of the stream is left in the stream. */
bool export_trace(struct selection *selection, const pair_requests *requests, FILE *stream,
                  struct error *error);
