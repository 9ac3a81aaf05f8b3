/*
 * Reads files on several threads, and hands them back in the order in which they were added. Only a
 * fixed number of files are in memory at a time.
 */
#pragma once

#include "scan/disk.h"

struct readers;

/* `deliver` is called on the caller's thread, from within readers_add() and readers_finish(). */
struct readers *readers_new(bool thorough, void (*deliver)(void *context, struct disk_file *disk),
                            void *context);
/*
 * Returns a blank file, which the caller fills in before the next call. *text gets an arena for its
 * strings, which lasts until the file is delivered. A link, or a file with an error, is not read.
 */
struct disk_file *readers_add(struct readers *readers, struct arena **text);
/* Delivers the remaining files, and frees the readers. */
void readers_finish(struct readers *readers);
