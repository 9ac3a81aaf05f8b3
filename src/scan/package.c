#include "scan/package.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "scan/contents.h"

#define MIB ((uint64_t)1 << 20)

/* sdtkit-verify(1) states these. What may be unpacked grows with the size of the package. */
#define EXPANSION_ALLOWANCE (8192 * MIB)
#define MEMBER_ALLOWANCE (256 * MIB)
enum {
    EXPANSION_RATIO = 100,
    MAX_MEMBERS = 1000000,
    MAX_NAME_BYTES = 256 << 20,
    MAX_SCRIPT_BYTES = 128 << 20,
    READ_STEP = 1 << 20,
};

static bool refuse_bomb(struct package *package)
{
    return error_hint(&package->error, "this looks like a decompression bomb; if it is not, "
                                       "unpack it and name the directory");
}

bool package_count_expansion(struct package *package, uint64_t size)
{
    uint64_t limit = EXPANSION_ALLOWANCE + EXPANSION_RATIO * package->size;

    if (size > limit - package->expanded) {
        error_set(&package->error, NULL,
                  "expands to more than the limit of %" PRIu64 " MiB for its size", limit / MIB);
        return refuse_bomb(package);
    }
    package->expanded += size;
    return true;
}

bool package_count_member(struct package *package, const struct member *member)
{
    const char *target = member->symlink ? member->symlink : member->hard_link;
    size_t name_length = strlen(member->name), target_length = target ? strlen(target) : 0;

    progress_update(&package->scanner->progress, package->name);
    if (name_length >= PATH_MAX || target_length >= PATH_MAX)
        return error_set(&package->error, NULL, "has a path longer than the limit of %d bytes",
                         PATH_MAX - 1);
    package->name_bytes += name_length + target_length;
    if (++package->member_count <= MAX_MEMBERS && package->name_bytes <= MAX_NAME_BYTES)
        return true;
    error_set(&package->error, NULL, "has more than the limit of %d members, or %d MiB of names",
              MAX_MEMBERS, MAX_NAME_BYTES >> 20);
    return refuse_bomb(package);
}

static bool read_exactly(struct package *package, const struct member *member, char *buffer,
                         size_t size)
{
    while (size > 0) {
        ssize_t got = member->read(member->source, buffer, size < READ_STEP ? size : READ_STEP);

        if (got <= 0 && !package->error.message)
            error_set(&package->error, NULL, "truncated or corrupt at %s", member->name);
        if (got <= 0)
            return false;
        progress_update(&package->scanner->progress, package->name);
        buffer += got;
        size -= got;
    }
    return true;
}

static void release_buffer(struct package *package)
{
    if (package->buffer)
        munmap(package->buffer, package->buffer_size);
    package->buffer = NULL;
    package->buffer_size = 0;
}

/* This asks for huge pages: faults on small ones take about as long as zstd takes to fill them. */
static bool reserve_buffer(struct package *package, size_t size)
{
    if (size <= package->buffer_size)
        return true;
    release_buffer(package);

    char *buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED)
        return error_errno(&package->error, NULL, "hold a member in memory");
    madvise(buffer, size, MADV_HUGEPAGE);
    package->buffer = buffer;
    package->buffer_size = size;
    return true;
}

/* A malformed binary is reported by itself, since the rest of the package can still be read. */
static bool read_code(struct package *package, const struct member *member,
                      struct scanned_file *file, const char *start, size_t start_size)
{
    uint64_t limit = MEMBER_ALLOWANCE + EXPANSION_RATIO * package->size;
    AUTO_ERROR error = {0};

    if (member->size > limit || member->size != (size_t)member->size) {
        error_set(&package->error, NULL,
                  "%s is larger than the limit of %" PRIu64 " MiB for a package of this size",
                  file->path, limit / MIB);
        return refuse_bomb(package);
    }
    if (!reserve_buffer(package, member->size))
        return false;
    memcpy(package->buffer, start, start_size);
    if (!read_exactly(package, member, package->buffer + start_size, member->size - start_size))
        return false;
    if (!contents_read_code(file, package->buffer, member->size,
                            contents_options(file, package->scanner->thorough), &error)) {
        scanner_fail(package->scanner, &file->location, &error);
        scanned_file_clear(file);
    }
    file->bytes = package->buffer;
    file->size = member->size;
    package->entry_count += file->entry_count;
    return contents_check_entries(package->entry_count, &package->error);
}

/* `start` has the bytes that were read already. */
static bool read_script(struct package *package, const struct member *member,
                        struct scanned_file *file, const char *start, size_t start_size)
{
    file->kind = file_kind_of_script(file->path);
    file->script_is_too_large = member->size > MAX_SCRIPT_SIZE;
    if (file->script_is_too_large)
        return true;
    package->script_bytes += member->size;
    if (package->script_bytes > MAX_SCRIPT_BYTES) {
        error_set(&package->error, NULL, "has more than the limit of %d MiB of scripts",
                  MAX_SCRIPT_BYTES >> 20);
        return refuse_bomb(package);
    }
    buf_append(&file->script, start, start_size);

    size_t size = member->size - start_size;
    if (!read_exactly(package, member, buf_reserve(&file->script, size), size))
        return false;
    buf_commit(&file->script, size);
    return true;
}

static bool read_contents(struct package *package, const struct member *member,
                          struct scanned_file *file)
{
    char start[SNIFF_SIZE];
    size_t size = member->size < sizeof start ? member->size : sizeof start;

    if (!read_exactly(package, member, start, size))
        return false;

    enum format format = format_sniff(start, size);
    if (format == FORMAT_ELF || format == FORMAT_AR)
        return read_code(package, member, file, start, size);
    if (!package->scanner->thorough || !is_script(file->path, start, size))
        return true;
    return read_script(package, member, file, start, size);
}

static char *installed_path(const char *name)
{
    while (*name == '/' || text_starts_with(name, "./"))
        name++;
    return xasprintf("/%s", name);
}

bool package_add(struct package *package, const struct member *member)
{
    AUTO_FREE char *path = installed_path(member->name);
    AUTO_FREE char *hard_link = member->hard_link ? installed_path(member->hard_link) : NULL;
    const char *below_top = strchrnul(path + 1, '/');
    struct scanned_file file = {
        .location = {.package = package->name, .file = path},
        .path = path,
        .inner_path = path,
        .link_target = hard_link ? hard_link : member->symlink,
    };

    if (package->is_tarball && text_starts_with(below_top, "/usr/"))
        file.staged_path = below_top;
    if (file.link_target) {
        file.kind = FILE_LINK;
    } else if (!read_contents(package, member, &file)) {
        scanned_file_clear(&file);
        return false;
    }
    scanner_deliver(package->scanner, &file);
    return true;
}

void package_add_directory(struct package *package, const char *name)
{
    AUTO_FREE char *path = installed_path(name);
    struct scanned_file file = {.kind = FILE_TAPSET_DIRECTORY,
                                .location = {.package = package->name, .file = path},
                                .path = path};

    if (text_ends_with(path, "/"))
        path[strlen(path) - 1] = '\0';
    if (package->scanner->thorough && text_ends_with(path, TAPSET_DIRECTORY_NAME))
        scanner_deliver(package->scanner, &file);
}

bool package_open(struct package *package, struct scanner *scanner, const char *path)
{
    struct stat status;

    *package = (struct package){scanner, path, .fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (package->fd < 0 || fstat(package->fd, &status) != 0)
        return error_errno(&package->error, NULL, "open");
    package->size = status.st_size;
    return true;
}

void package_close(struct package *package)
{
    if (package->fd >= 0)
        close(package->fd);
    release_buffer(package);
    error_free(&package->error);
}
