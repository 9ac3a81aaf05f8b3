/* Reads files on several threads, and hands them back in order. Memory does not grow with their
 * number. */
#pragma once

#include "scan/disk.h"

struct readers;

/* `deliver` is called on the caller's thread, from the two functions below. */
struct readers *readers_new(bool thorough, void (*deliver)(void *context, struct disk_file *disk),
                            void *context);
/*
 * Returns a blank file to fill in before the next call, and an arena that lasts until it is
 * delivered. A link, or a file with an error, is not read.
 */
struct disk_file *readers_add(struct readers *readers, struct arena **text);
/* Delivers the rest, and frees the readers. */
void readers_finish(struct readers *readers);
