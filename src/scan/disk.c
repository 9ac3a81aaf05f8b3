#include "scan/disk.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "scan/contents.h"
#include "scan/deb.h"
#include "scan/rpm.h"
#include "scan/tar.h"

static bool read_mapped(struct disk_file *disk, int fd, bool thorough)
{
    size_t size = disk->status.st_size;
    struct binary_options options = contents_options(&disk->file, thorough);

    options.fd = &fd;
    if (disk->format == FORMAT_ELF && !disk->file.is_argument &&
        binary_is_plain(fd, size, options)) {
        disk->file.kind = FILE_CODE;
        return true;
    }

    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return error_errno(&disk->error, NULL, "map the file");

    bool ok = contents_read_code(&disk->file, bytes, size, options, &disk->error);
    munmap(bytes, size);
    return ok;
}

static bool read_open_file(struct disk_file *disk, int fd, bool thorough)
{
    char start[SNIFF_SIZE];
    ssize_t size = pread(fd, start, sizeof start, 0);

    if (size < 0)
        return error_errno(&disk->error, NULL, "read");
    disk->format = format_sniff(start, size);

    bool is_code = disk->format == FORMAT_ELF || disk->format == FORMAT_AR;
    if (!is_code && !is_script(disk->file.location.file, start, size))
        return true;
    if (fstat(fd, &disk->status) != 0)
        return error_errno(&disk->error, NULL, "read");
    if (is_code)
        return read_mapped(disk, fd, thorough);
    disk->file.kind = file_kind_of_script(disk->file.location.file);
    disk->file.script_is_too_large = disk->status.st_size > MAX_SCRIPT_SIZE;
    if (!thorough || disk->file.script_is_too_large)
        return true;
    return file_read_fd(fd, NULL, MAX_SCRIPT_SIZE, &disk->file.script, &disk->error);
}

void disk_file_read(struct disk_file *disk, int directory, const char *name, bool thorough)
{
    int fd = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0) {
        error_errno(&disk->error, NULL, "open");
        return;
    }
    read_open_file(disk, fd, thorough);
    close(fd);
}

static bool read_package(struct package *package, enum format format)
{
    if (format == FORMAT_RPM)
        return rpm_scan(package);
    if (format == FORMAT_DEB)
        return deb_scan(package);
    package->is_tarball = true;
    return tar_scan(package, 0, package->size);
}

static void scan_package(struct scanner *scanner, const char *path, enum format format)
{
    struct package package;

    if (!package_open(&package, scanner, path) || !read_package(&package, format))
        scanner_fail(scanner, &(struct location){.package = path}, &package.error);
    package_close(&package);
}

void disk_file_finish(struct scanner *scanner, struct disk_file *disk)
{
    const struct scanned_file *file = &disk->file;
    bool is_package = disk->format == FORMAT_RPM || disk->format == FORMAT_DEB;
    bool may_be_tarball = file->is_argument && file->kind == FILE_OTHER;

    progress_update(&scanner->progress, file->location.file);
    if (disk->format == FORMAT_THIN_AR && file->is_argument) {
        error_set(&disk->error, NULL, "a thin archive only names its members");
        error_hint(&disk->error, "name the objects, or their directory");
    }
    if (disk->error.message)
        scanner_fail(scanner, &file->location, &disk->error);
    else if (may_be_tarball || (is_package && file->on_host))
        scan_package(scanner, file->location.file, disk->format);
    else
        scanner_deliver(scanner, &disk->file);
    scanned_file_clear(&disk->file);
    error_free(&disk->error);
}
