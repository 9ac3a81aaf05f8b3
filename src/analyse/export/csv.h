/* Writes a row for each span, as comma-separated values for a spreadsheet or a database. */
#pragma once

#include "analyse/timeline/pairs.h"

/* Fails if an option is wrong. The caller learns of a failed write from ferror(). */
bool export_csv(struct selection *selection, const struct span_options *options, FILE *stream,
                struct error *error);
