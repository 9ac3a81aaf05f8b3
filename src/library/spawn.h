/* Starts `sdtkit collect`. See library/collection.h. */
#pragma once

enum {
    MAX_MESSAGE_SIZE = 1024,
};

/*
 * Calls `attach` while the collector waits, and returns its result. Other failures give an errno
 * value negated, and a message.
 */
int collector_spawn(const char *path, unsigned flags, int (*attach)(int control_segment),
                    char *message);
