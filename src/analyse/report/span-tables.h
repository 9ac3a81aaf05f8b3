/* Prints the parts of the report that say which spans took the time: by label, and one by one. */
#pragma once

#include "analyse/report/summary.h"
#include "analyse/report/text-options.h"

/* Prints SLOWEST and the tables by label. */
void print_costliest(const struct summary *summary, const struct text_options *options,
                     FILE *stream);
void print_aborted(const struct summary *summary, const struct text_options *options, FILE *stream);
void print_unended(const struct summary *summary, const struct text_options *options, FILE *stream);
/* Says which keys were inferred, which pairs are in doubt, and where probes took much of the time.
 */
void print_span_notes(const struct summary *summary, size_t pair_count, FILE *stream);
