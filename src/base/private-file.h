/* Output that is too large to hold in memory, and that may hold secrets. */
#pragma once

#include "base/error.h"

/* It need not report a failure of the stream. */
typedef bool stream_writer(void *context, FILE *stream, struct error *error);

/*
 * Replaces the file in one step, with mode 0600, or leaves it as it was, also if a signal ends the
 * program. Follows a symbolic link. Devices and pipes are written in place.
 */
bool private_file_write(const char *path, stream_writer *writer, void *context,
                        struct error *error);
