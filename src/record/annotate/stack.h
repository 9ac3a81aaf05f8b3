/* The calls that led to a probe, read from a thread that is waiting for the recorder. */
#pragma once

#include "record/annotate/layouts.h"
#include "record/process/hit.h"

/*
 * Appends "app:parse+0x1a <- app:main+0x2c", innermost first. Returns false if there were too many
 * frames, and the outermost are left out.
 */
bool stack_put(struct buf *out, struct layout *layout, const struct hit *hit);
