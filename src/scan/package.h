/* What the readers of RPMs, debs and tarballs share: the limits, and the reading of one member. */
#pragma once

#include <sys/types.h>

#include "scan/scanner.h"

enum {
    MAX_TRAILING_BYTES = 64 << 20, /* after the end mark of an archive */
};

struct package {
    struct scanner *scanner;
    const char *name;
    int fd;
    uint64_t size;
    bool is_tarball;    /* so its files may lie below a top directory such as app-1.0/ */
    struct error error; /* a failure that ends the reading of the package */

    /* Running totals, for the limits. */
    uint64_t expanded;
    size_t member_count;
    size_t name_bytes;
    size_t script_bytes;
    size_t entry_count;

    char *buffer; /* holds one member at a time */
    size_t buffer_size;
};

struct member {
    const char *name;
    uint64_t size;
    const char *symlink;   /* the target, or NULL */
    const char *hard_link; /* the name of the member that has the contents, or NULL */
    /* As read(2), for the contents. On failure it may set the package's error. */
    ssize_t (*read)(void *source, void *buffer, size_t size);
    void *source;
};

/* All of these that return false set the package's error. Close it even if opening failed. */
bool package_open(struct package *package, struct scanner *scanner, const char *path);
void package_close(struct package *package);

/* These add to the running totals, and fail at a limit. */
bool package_count_expansion(struct package *package, uint64_t size);
bool package_count_member(struct package *package, const struct member *member);

/* Reads a regular file or a link, and delivers it to the scanner. */
bool package_add(struct package *package, const struct member *member);
/* Delivers the directory if it is one for tapsets. */
void package_add_directory(struct package *package, const char *name);
