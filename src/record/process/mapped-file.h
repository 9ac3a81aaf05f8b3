/*
 * A private mapping of a file that somebody may truncate meanwhile, which would raise SIGBUS. What
 * was cut off reads as zeros instead. A copy would cost too much: a program with debug information
 * can have gigabytes, of which the recorder needs a few pages.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Only one file can be open at a time. Returns NULL, with errno, on failure. */
char *mapped_file_open(int fd, size_t size);
/* Returns false if some of what was read had been cut off. */
bool mapped_file_close(void);
