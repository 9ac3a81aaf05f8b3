/* What the page's tables refer to by number, and what it says of itself: About in types.d.ts. */
#pragma once

#include "viewer/overview.h"
#include "viewer/tables.h"

void about_put(struct buf *out, const struct timeline *timeline, const struct tables *tables,
               const struct overview *overview, const string_list *arguments);
