/* Writes the Trace Event Format, the JSON that Perfetto and Chromium read. */
#pragma once

#include "analyse/timeline/pairs.h"

/* Fails if a requested pair is wrong. The caller learns of a failed write from ferror(). */
bool export_perfetto(struct selection *selection, const struct span_options *options, FILE *stream,
                     struct error *error);
