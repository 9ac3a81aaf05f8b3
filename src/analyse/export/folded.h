/* Writes spans as folded stacks, the input of flame graph tools: "app;p:request /a;p:query 1200".
 */
#pragma once

#include "analyse/timeline/pairs.h"

/* Fails if an option is wrong. The caller learns of a failed write from ferror(). */
bool export_folded(struct selection *selection, const struct span_options *options, FILE *stream,
                   struct error *error);
