/* Whole files in and out. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Appends the file, or what remains of `fd`, to `content`. More than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct buf *content, struct error *error);
bool file_read_fd(int fd, const char *name, size_t limit, struct buf *content, struct error *error);

/* New content that waits beside its file, so that several files can be replaced together. */
struct staged_file {
    char *path;
    char *temporary;
};

/* Follows a symbolic link, and keeps the mode of a file that exists. */
bool file_stage(struct staged_file *staged, const char *path, const void *bytes, size_t size,
                struct error *error);
/* Each of these ends the staged file. Discarding one that has ended does nothing. */
bool file_commit(struct staged_file *staged, struct error *error);
void file_discard(struct staged_file *staged);

/*
 * Replaces the file in one step, or leaves it as it was, also if a signal ends the program. Links
 * and modes are as for file_stage(). Devices, pipes and named descriptors are written in place.
 */
bool file_write(const char *path, const void *bytes, size_t size, struct error *error);

/* It need not report a failure of the stream. */
typedef bool file_writer(void *context, FILE *stream, struct error *error);

/* The same with mode 0600, for output that is too large for memory and may hold secrets. */
bool file_write_private(const char *path, file_writer *writer, void *context, struct error *error);

/* The descriptor that "-", /dev/stdout, /dev/stderr or /dev/fd/N stands for as an output; or -1. */
int file_descriptor_named(const char *path);

/* Fails if writing `output` would destroy `input`. */
bool file_refuse_same(const char *output, const char *input, struct error *error);
