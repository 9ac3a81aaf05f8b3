/*
 * A range of a file, decompressed if it is xz, gzip or zstd. libarchive and librpm read all three,
 * but neither decodes xz on several threads, and libarchive can stop short of the checksum.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

enum compression {
    COMPRESSION_OTHER, /* or none: the bytes pass through */
    COMPRESSION_XZ,
    COMPRESSION_GZIP,
    COMPRESSION_ZSTD,
};

struct stream;

enum xz_check {
    XZ_CHECK_OWN,       /* verify the checksums in the xz data */
    XZ_CHECK_BY_CALLER, /* skip them, since the caller checks a digest of all the decoded bytes */
};

/* On failure, returns NULL and sets the error, which names no file. */
struct stream *stream_open(int fd, uint64_t offset, uint64_t size, enum xz_check check,
                           struct error *error);
/* Points *block at bytes that last until the next call. Returns 0 at the end, -1 on failure. */
ssize_t stream_next(struct stream *stream, const void **block, struct error *error);
void stream_close(struct stream *stream);

enum compression compression_at(int fd, uint64_t offset);
