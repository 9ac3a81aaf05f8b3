/* Prints a summary as the JSON of `sdtkit report --format=json`, which the viewer also embeds. */
#pragma once

#include "analyse/report/summary.h"

void summary_print_json(const struct summary *summary, FILE *stream);
