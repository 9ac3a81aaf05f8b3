/* The list of functions that a point calls. A list never changes: another takes its place. */
#pragma once

#include <sdtkit/abi.h>

/* These need the table's lock, and never wait. Without memory, the point calls nothing. */
int probes_update(struct sdtkit_point_ *point);
void probes_clear(struct sdtkit_point_ *point);
/* Frees the replaced lists that no thread can still be using. */
void probes_collect(void);
