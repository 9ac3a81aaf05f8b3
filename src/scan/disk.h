/* One file on this machine. Reading it and delivering it are apart, so that threads can read. */
#pragma once

#include <sys/stat.h>

#include "scan/format.h"
#include "scan/scanner.h"

struct disk_file {
    struct scanned_file file;
    enum format format;
    struct stat status; /* in a tree, filled in only for code and scripts */
    struct error error;
};

/* Opens the file with openat(), and reads it unless it is a package. Any thread may call this. */
void disk_file_read(struct disk_file *disk, int directory, const char *name, bool thorough);
/* Delivers the file or its error. For a package, reads and delivers the files in it. */
void disk_file_finish(struct scanner *scanner, struct disk_file *disk);
