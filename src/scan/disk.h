/* Files and directories on this machine. */
#pragma once

#include <sys/stat.h>

#include "scan/contents.h"

struct disk_file {
    struct scanned_file file;
    enum format format;
    struct stat status; /* not filled in for a file of no interest in a tree */
    struct error error;
};

/* Reads the file, found as by openat(), unless it is a package. Threads may call this. */
void disk_file_read(struct disk_file *disk, int directory, const char *name, bool thorough);
/* Delivers the file or its error, or the files of the package that it is. */
void disk_file_finish(struct scanner *scanner, struct disk_file *disk);

void tree_scan(struct scanner *scanner, const char *directory, bool is_root);
