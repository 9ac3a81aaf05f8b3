/* Prints a summary as the tables of `sdtkit report`. A new table is added in summary-text.c. */
#pragma once

#include "analyse/report/summary.h"
#include "analyse/report/text-options.h"

/* `baseline` may be NULL. */
void summary_print_text(const struct summary *summary, const struct summary *baseline,
                        const struct text_options *options, FILE *stream);
