/* Starts `sdtkit collect`. See library/collection.h. */
#pragma once

/*
 * Calls `attach` while the collector waits, and returns its result. Any other failure returns an
 * errno value negated, and sets the text in library/failure.h.
 */
int collector_spawn(const char *path, unsigned flags, int (*attach)(int control_segment));
