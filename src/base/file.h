/* Reads whole files, and replaces them atomically. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Appends the file, or what remains of `fd`, to `content`. More than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct buf *content, struct error *error);
bool file_read_fd(int fd, const char *name, size_t limit, struct buf *content, struct error *error);

/*
 * New content in a temporary file beside the one that it will replace. Staging several files before
 * committing any lets them be replaced together. Block signals meanwhile, or Ctrl-C leaves them.
 */
struct staged_file {
    char *path;
    char *temporary;
};

/* Follows a symbolic link, and keeps the mode of a file that exists. */
bool file_stage(struct staged_file *staged, const char *path, const void *bytes, size_t size,
                struct error *error);
/* Both free the staged file. Discarding it again, or after a commit, does nothing. */
bool file_commit(struct staged_file *staged, struct error *error);
void file_discard(struct staged_file *staged);

/*
 * Replaces the file in one step, or leaves it as it was, also if a signal ends the program. Links
 * and modes are as for file_stage(). Devices, pipes and named descriptors are written in place.
 */
bool file_write(const char *path, const void *bytes, size_t size, struct error *error);

/* Writes the content. The caller checks the stream for errors, so the writer need not. */
typedef bool file_writer(void *context, FILE *stream, struct error *error);

/* As file_write(), with mode 0600. It is for output that is too large for memory and may hold
 * secrets. */
bool file_write_private(const char *path, file_writer *writer, void *context, struct error *error);

/* The descriptor that "-", /dev/stdout, /dev/stderr or /dev/fd/N stands for as an output; or -1. */
int file_descriptor_named(const char *path);

/* Fails if writing `output` would destroy `input`. */
bool file_refuse_same(const char *output, const char *input, struct error *error);
