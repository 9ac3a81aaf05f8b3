/*
 * The list of functions that a point calls. Threads read it without a lock, so it is never changed:
 * a new list replaces it, and the old one is freed once its readers have left (readers.h).
 *
 * The caller must hold the lock of the table of sites. None of these functions waits.
 */
#pragma once

#include <sdtkit/abi.h>

/* Rebuilds the list from the subscriptions. On -ENOMEM, the point calls no function. */
int probes_update(struct sdtkit_point_ *point);
void probes_clear(struct sdtkit_point_ *point);
/* Frees the replaced lists that no thread can still be using. */
void probes_collect(void);
