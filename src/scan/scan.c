#include "scan/scan.h"

#include <fcntl.h>

#include "scan/disk.h"
#include "scan/tree.h"

void scan_path(struct scanner *scanner, const char *path)
{
    struct disk_file disk = {.file = {.location.file = path, .on_host = true, .is_argument = true}};
    AUTO_FREE char *real_path = NULL;

    if (stat(path, &disk.status) != 0) {
        error_errno(&disk.error, NULL, "open");
    } else if (S_ISDIR(disk.status.st_mode)) {
        tree_scan(scanner, path, false);
        return;
    } else if (!S_ISREG(disk.status.st_mode)) {
        error_set(&disk.error, NULL, "not a regular file or a directory");
    } else {
        real_path = realpath(path, NULL);
        disk.file.path = real_path ? real_path : path;
        disk.file.inner_path = basename(disk.file.path);
        disk_file_read(&disk, AT_FDCWD, path, scanner->thorough);
    }
    disk_file_finish(scanner, &disk);
}

void scan_root(struct scanner *scanner, const char *directory)
{
    tree_scan(scanner, directory, true);
}
