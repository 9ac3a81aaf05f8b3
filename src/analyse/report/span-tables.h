/* Prints the parts of the report that say which spans took the time: by label, and one by one. */
#pragma once

#include "analyse/report/summary.h"
#include "analyse/report/text-table.h"

/* Says which keys were inferred, and which pairs are in doubt. */
void print_pairing_notes(const struct summary *summary, FILE *stream);
void print_groups(const struct summary *summary, const struct text_limits *limits, FILE *stream);
void print_slowest(const struct summary *summary, const struct text_limits *limits, FILE *stream);
void print_unended(const struct summary *summary, FILE *stream);
