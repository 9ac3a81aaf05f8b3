/* What the readers of RPMs, debs and tarballs share: limits, and the handling of one member. */
#pragma once

#include "scan/contents.h"

enum {
    MAX_THREADS = 8,
    MAX_TRAILING_BYTES = 64 << 20, /* after the end mark of an archive */
};

/* How many threads to use, the caller's included. */
size_t thread_count(void);

struct package {
    struct scanner *scanner;
    const char *name;
    int fd;
    uint64_t size;
    bool may_have_top_directory;
    struct error error; /* a failure that ends the package */

    uint64_t expanded;
    size_t member_count;
    size_t name_bytes;
    size_t script_bytes;
    size_t entry_count;
    char *buffer; /* for one member at a time */
    size_t buffer_size;
};

struct member {
    const char *name;
    uint64_t size;
    const char *symlink;   /* the target, or NULL */
    const char *hard_link; /* the name of the member that has the contents, or NULL */
    /* Reads some of the contents. At the end, or with the package's error set, returns <= 0. */
    ssize_t (*read)(void *source, void *buffer, size_t size);
    void *source;
};

/* Reads an RPM or a deb, or else tries the file as a tarball. */
void package_scan(struct scanner *scanner, const char *path, enum format format);

/* These return false with the package's error set. */
bool package_count_expansion(struct package *package, uint64_t size);
bool package_count_member(struct package *package, const struct member *member);
bool package_add(struct package *package, const struct member *member);
/* Delivers the directory if it is one for tapsets. */
void package_add_directory(struct package *package, const char *name);

bool rpm_scan(struct package *package);
bool deb_scan(struct package *package);
bool tar_scan(struct package *package, uint64_t offset, uint64_t size);
