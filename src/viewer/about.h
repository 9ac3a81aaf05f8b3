/*
 * Writes the JSON that describes the page: its window, its warnings, and the names of all that its
 * tables refer to by number. The type About in page/types.d.ts lists the members.
 */
#pragma once

#include "analyse/report/summary.h"
#include "viewer/overview.h"
#include "viewer/tables.h"

void about_put(struct buf *out, const struct summary *summary, const struct tables *tables,
               const struct overview *overview, const string_list *arguments);
