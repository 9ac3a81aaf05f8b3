#include "scan/stream.h"

#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "scan/arch.h"
#include "scan/library.h"
#include "scan/threads.h"

#define HAVE_THREADED_XZ (LZMA_VERSION >= 50040002)
#if HAVE_THREADED_XZ
#define LZMA_FUNCTIONS(F) F(lzma_stream_decoder_mt) F(lzma_code) F(lzma_end)
#else
#define LZMA_FUNCTIONS(F) F(lzma_stream_decoder) F(lzma_code) F(lzma_end)
#endif
LAZY_LIBRARY(lzma, LIBLZMA_SONAME, LZMA_FUNCTIONS)

#define ZSTD_FUNCTIONS(F)                                                                          \
    F(ZSTD_createDCtx)                                                                             \
    F(ZSTD_decompressStream)                                                                       \
    F(ZSTD_isError) F(ZSTD_getErrorName) F(ZSTD_DCtx_setParameter) F(ZSTD_freeDCtx)
LAZY_LIBRARY(zstd, LIBZSTD_SONAME, ZSTD_FUNCTIONS)

enum {
    BLOCK_SIZE = 128 << 10,
    XZ_THREADS_MEMORY = 512 << 20, /* above this, liblzma uses fewer threads */
    XZ_MEMORY_LIMIT = 1 << 30,
    ZSTD_WINDOW_BITS = 30,
    GZIP_ONLY = 16, /* added to zlib's window bits */
};

struct stream {
    int fd;
    uint64_t offset;
    uint64_t remaining;
    enum compression compression;
    bool at_end;
    lzma_stream xz;
    z_stream gzip;
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer zstd_input;
    unsigned char input[BLOCK_SIZE];
    unsigned char output[BLOCK_SIZE];
};

enum compression compression_at(int fd, uint64_t offset)
{
    static const unsigned char xz[] = {0xfd, '7', 'z', 'X', 'Z', 0}, gzip[] = {0x1f, 0x8b, 8};
    unsigned char start[sizeof xz];

    if (pread(fd, start, sizeof start, (off_t)offset) != sizeof start)
        return COMPRESSION_OTHER;
    if (!memcmp(start, xz, sizeof xz))
        return COMPRESSION_XZ;
    if (read_integer(start, 4, false) == ZSTD_MAGICNUMBER)
        return COMPRESSION_ZSTD;
    return memcmp(start, gzip, sizeof gzip) == 0 ? COMPRESSION_GZIP : COMPRESSION_OTHER;
}

static lzma_ret start_xz(lzma_stream *xz, enum xz_check check)
{
    uint32_t flags = LZMA_CONCATENATED | (check == XZ_CHECK_BY_CALLER ? LZMA_IGNORE_CHECK : 0);

#if HAVE_THREADED_XZ
    const lzma_mt options = {.flags = flags,
                             .threads = thread_count(),
                             .memlimit_threading = XZ_THREADS_MEMORY,
                             .memlimit_stop = XZ_MEMORY_LIMIT};

    return lzma.lzma_stream_decoder_mt(xz, &options);
#else
    return lzma.lzma_stream_decoder(xz, XZ_MEMORY_LIMIT, flags);
#endif
}

static bool start_decoder(struct stream *stream, enum xz_check check, struct error *error)
{
    bool ok = true;

    if (stream->compression == COMPRESSION_XZ) {
        if (!load_lzma(error))
            return false;
        ok = start_xz(&stream->xz, check) == LZMA_OK;
    } else if (stream->compression == COMPRESSION_GZIP) {
        ok = inflateInit2(&stream->gzip, MAX_WBITS + GZIP_ONLY) == Z_OK;
    } else if (stream->compression == COMPRESSION_ZSTD) {
        if (!load_zstd(error))
            return false;
        stream->zstd = zstd.ZSTD_createDCtx();
        ok = stream->zstd && !zstd.ZSTD_isError(zstd.ZSTD_DCtx_setParameter(
                                 stream->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_BITS));
    }
    return ok || error_set(error, NULL, "cannot start decompressing");
}

struct stream *stream_open(int fd, uint64_t offset, uint64_t size, enum xz_check check,
                           struct error *error)
{
    struct stream *stream = xcalloc(1, sizeof *stream);

    stream->fd = fd;
    stream->offset = offset;
    stream->remaining = size;
    stream->compression = compression_at(fd, offset);
    if (start_decoder(stream, check, error))
        return stream;
    free(stream);
    return NULL;
}

static ssize_t fill_input(struct stream *stream, struct error *error)
{
    size_t wanted = stream->remaining < BLOCK_SIZE ? stream->remaining : BLOCK_SIZE;
    ssize_t size = pread(stream->fd, stream->input, wanted, (off_t)stream->offset);

    if (size < 0) {
        error_errno(error, NULL, "read");
        return -1;
    }
    stream->offset += size;
    stream->remaining = size ? stream->remaining - size : 0;
    return size;
}

static bool refuse_xz(lzma_ret result, struct error *error)
{
    if (result == LZMA_MEMLIMIT_ERROR)
        return error_set(error, NULL, "its xz data needs more than the limit of 1 GiB");
    if (result != LZMA_MEM_ERROR)
        return error_set(error, NULL, "%s xz data",
                         result == LZMA_BUF_ERROR ? "truncated" : "corrupt");
    error_set(error, NULL, "cannot get the memory or the threads to read its xz data");
    return error_hint(error, "raise ulimit -v or ulimit -u");
}

static ssize_t decode_xz(struct stream *stream, struct error *error)
{
    lzma_stream *xz = &stream->xz;

    xz->next_out = stream->output;
    xz->avail_out = BLOCK_SIZE;
    while (xz->avail_out > 0 && !stream->at_end) {
        if (xz->avail_in == 0 && stream->remaining > 0) {
            ssize_t size = fill_input(stream, error);

            if (size < 0)
                return -1;
            xz->next_in = stream->input;
            xz->avail_in = size;
        }

        lzma_ret result = lzma.lzma_code(xz, stream->remaining ? LZMA_RUN : LZMA_FINISH);
        stream->at_end = result == LZMA_STREAM_END;
        if (result != LZMA_OK && !stream->at_end) {
            refuse_xz(result, error);
            return -1;
        }
    }
    return BLOCK_SIZE - (ssize_t)xz->avail_out;
}

/* A gzip file can be several streams end to end, and may be padded with zeros. */
static ssize_t decode_gzip(struct stream *stream, struct error *error)
{
    z_stream *gzip = &stream->gzip;

    gzip->next_out = stream->output;
    gzip->avail_out = BLOCK_SIZE;
    while (gzip->avail_out > 0) {
        if (gzip->avail_in == 0) {
            ssize_t size = fill_input(stream, error);

            if (size < 0)
                return -1;
            gzip->next_in = stream->input;
            gzip->avail_in = size;
        }
        if (stream->at_end && (gzip->avail_in == 0 || *gzip->next_in == 0))
            break;
        if (stream->at_end)
            inflateReset(gzip);

        int result = inflate(gzip, Z_NO_FLUSH);
        stream->at_end = result == Z_STREAM_END;
        if (result != Z_OK && !stream->at_end) {
            error_set(error, NULL, "%s gzip data", result == Z_BUF_ERROR ? "truncated" : "corrupt");
            return -1;
        }
    }
    return BLOCK_SIZE - (ssize_t)gzip->avail_out;
}

static ssize_t decode_zstd(struct stream *stream, struct error *error)
{
    ZSTD_outBuffer output = {stream->output, BLOCK_SIZE, 0};
    ZSTD_inBuffer *input = &stream->zstd_input;

    while (output.pos == 0) {
        if (input->pos == input->size) {
            ssize_t size = fill_input(stream, error);

            if (size < 0 || (size == 0 && stream->at_end))
                return size;
            *input = (ZSTD_inBuffer){stream->input, size, 0};
        }

        size_t result = zstd.ZSTD_decompressStream(stream->zstd, &output, input);
        stream->at_end = result == 0;
        if (zstd.ZSTD_isError(result)) {
            error_set(error, NULL, "cannot read its zstd data: %s", zstd.ZSTD_getErrorName(result));
            return -1;
        }
        if (input->size == 0 && output.pos == 0 && !stream->at_end) {
            error_set(error, NULL, "cannot read its zstd data: it is truncated");
            return -1;
        }
    }
    return (ssize_t)output.pos;
}

ssize_t stream_next(struct stream *stream, const void **block, struct error *error)
{
    *block = stream->output;
    if (stream->compression == COMPRESSION_XZ)
        return decode_xz(stream, error);
    if (stream->compression == COMPRESSION_GZIP)
        return decode_gzip(stream, error);
    if (stream->compression == COMPRESSION_ZSTD)
        return decode_zstd(stream, error);
    *block = stream->input;
    return fill_input(stream, error);
}

void stream_close(struct stream *stream)
{
    if (!stream)
        return;
    if (stream->compression == COMPRESSION_XZ)
        lzma.lzma_end(&stream->xz);
    if (stream->compression == COMPRESSION_GZIP)
        inflateEnd(&stream->gzip);
    if (stream->compression == COMPRESSION_ZSTD)
        zstd.ZSTD_freeDCtx(stream->zstd);
    free(stream);
}
