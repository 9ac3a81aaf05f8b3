#include "scan/tar.h"

#include <archive.h>
#include <archive_entry.h>

#include "scan/library.h"
#include "scan/stream.h"

#define ARCHIVE_FUNCTIONS(F)                                                                       \
    F(archive_read_new)                                                                            \
    F(archive_read_support_format_tar)                                                             \
    F(archive_read_support_filter_bzip2)                                                           \
    F(archive_read_support_filter_lzma)                                                            \
    F(archive_read_open)                                                                           \
    F(archive_read_next_header)                                                                    \
    F(archive_read_header_position)                                                                \
    F(archive_read_data)                                                                           \
    F(archive_read_free)                                                                           \
    F(archive_filter_bytes)                                                                        \
    F(archive_error_string)                                                                        \
    F(archive_entry_pathname)                                                                      \
    F(archive_entry_filetype)                                                                      \
    F(archive_entry_size)                                                                          \
    F(archive_entry_symlink)                                                                       \
    F(archive_entry_hardlink)
LAZY_LIBRARY(lib, LIBARCHIVE_SONAME, ARCHIVE_FUNCTIONS)

enum {
    TAR_BLOCK_SIZE = 512,
};

struct tar_reader {
    struct package *package;
    struct stream *stream;
    struct archive *archive;
};

static la_ssize_t next_block(struct archive *archive, void *context, const void **block)
{
    struct tar_reader *reader = context;

    (void)archive;
    progress_update(&reader->package->scanner->progress, reader->package->name);
    return stream_next(reader->stream, block, &reader->package->error);
}

static ssize_t read_member(void *archive, void *buffer, size_t size)
{
    return lib.archive_read_data(archive, buffer, size);
}

/* If the stream has failed, its error is kept, since that is the cause of what libarchive says. */
static bool fail(const struct tar_reader *reader)
{
    const char *reason = lib.archive_error_string(reader->archive);

    if (reader->package->error.message)
        return false;
    return error_set(&reader->package->error, NULL, "truncated or corrupt tar archive: %s",
                     reason ? reason : "cannot decompress it");
}

static bool add_entry(const struct tar_reader *reader, struct archive_entry *entry)
{
    struct member member = {
        .name = lib.archive_entry_pathname(entry),
        .size = lib.archive_entry_size(entry),
        .symlink = lib.archive_entry_symlink(entry),
        .hard_link = lib.archive_entry_hardlink(entry),
        .read = read_member,
        .source = reader->archive,
    };
    bool is_wanted =
        member.symlink || member.hard_link || lib.archive_entry_filetype(entry) == AE_IFREG;

    if (!member.name)
        return error_set(&reader->package->error, NULL, "has a member with no name");
    if (!package_count_member(reader->package, &member) ||
        !package_count_expansion(reader->package, member.size))
        return false;
    if (lib.archive_entry_filetype(entry) == AE_IFDIR)
        package_add_directory(reader->package, member.name);
    return !is_wanted || package_add(reader->package, &member);
}

/* The checksum of compressed data comes after the end of the tar archive. */
static bool read_to_end(const struct tar_reader *reader)
{
    const void *block;

    for (size_t total = 0; total <= MAX_TRAILING_BYTES;) {
        ssize_t size = stream_next(reader->stream, &block, &reader->package->error);

        if (size <= 0)
            return size == 0;
        total += size;
    }
    return error_set(&reader->package->error, NULL,
                     "more than the limit of %d MiB follows the end of its tar archive",
                     MAX_TRAILING_BYTES >> 20);
}

/* The size of the header that was just read or, at the end, of the end mark. */
static int64_t last_header_size(struct archive *archive)
{
    return lib.archive_filter_bytes(archive, 0) - lib.archive_read_header_position(archive);
}

static bool read_entries(const struct tar_reader *reader)
{
    struct archive *archive = reader->archive;
    struct archive_entry *entry;
    int status;

    /* A warning says that a name is not in the locale's encoding; the bytes are still given. */
    while ((status = lib.archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        /* Extended headers can be large, and a bomb can be made of nothing else. */
        if (!package_count_expansion(reader->package, last_header_size(archive)) ||
            !add_entry(reader, entry))
            return false;
    }
    if (status != ARCHIVE_EOF)
        return fail(reader);
    if (last_header_size(archive) < TAR_BLOCK_SIZE)
        return error_set(&reader->package->error, NULL,
                         "truncated tar archive: it has no end mark");
    /* Any run of zeros is a valid tarball, and is what a crash can leave of a file. */
    if (!reader->package->member_count && reader->package->is_tarball)
        return error_set(&reader->package->error, NULL, "holds only zeros, or is an empty tarball");
    return read_to_end(reader);
}

static bool read_archive(struct tar_reader *reader)
{
    struct package *package = reader->package;

    lib.archive_read_support_format_tar(reader->archive);
    lib.archive_read_support_filter_bzip2(reader->archive);
    lib.archive_read_support_filter_lzma(reader->archive);
    if (lib.archive_read_open(reader->archive, reader, NULL, next_block, NULL) == ARCHIVE_OK)
        return read_entries(reader);
    if (package->error.message || !package->is_tarball)
        return fail(reader);
    return error_set(&package->error, NULL, "%s",
                     package->size
                         ? "not an ELF file, a static archive, an RPM, a deb or a whole tarball"
                         : "the file is empty");
}

bool tar_scan(struct package *package, uint64_t offset, uint64_t size)
{
    struct tar_reader reader = {.package = package};

    if (!load_lib(&package->error))
        return false;
    reader.stream = stream_open(package->fd, offset, size, XZ_CHECK_OWN, &package->error);
    if (!reader.stream)
        return false;
    reader.archive = lib.archive_read_new();

    bool ok = read_archive(&reader);
    lib.archive_read_free(reader.archive);
    stream_close(reader.stream);
    return ok;
}
