/* Walks files, trees and packages, and hands over one file at a time. Nothing is unpacked to disk.
 */
#pragma once

#include "scan/binary.h"
#include "scan/progress.h"

#define TAPSET_DIRECTORY_NAME "/systemtap/tapset"
#define ALTERNATIVES_DIRECTORY "/etc/alternatives/"

enum file_kind {
    FILE_OTHER,
    FILE_CODE, /* ELF, or a static archive */
    FILE_DEBUG,
    FILE_SCRIPT, /* named *.stp or *.stpm */
    FILE_LINK,   /* symbolic, or a further name for a file that has several */

    /* Signs that a build was meant to have a tapset. Only a thorough scan delivers these. */
    FILE_TAPSET_DIRECTORY, /* in a package; its path ends with TAPSET_DIRECTORY_NAME */
    FILE_GHOST_SCRIPT,     /* an RPM lists it as a %ghost, and so does not hold it */
    FILE_TAPSET_PROMISE,   /* not a file: an RPM provides sdt-tapset(NAME), which is in `path` */
};

static inline bool file_kind_is_tapset_sign(enum file_kind kind)
{
    return kind >= FILE_TAPSET_DIRECTORY;
}

/* Its strings last until the visitor returns. The visitor may take the binaries and the script. */
struct scanned_file {
    enum file_kind kind;
    struct location location;
    const char *path;        /* absolute: where it is, or will be once it is installed */
    const char *inner_path;  /* the end of `path` that lies within the input */
    const char *staged_path; /* where it would be if its tree is a staged install, or NULL */
    bool on_host;            /* `path` is a real path on this machine */
    bool is_argument;        /* it was named itself, and not found in a tree or package */
    const char *link_target;
    const struct arch *arch;       /* of its code, or NULL */
    VEC(struct binary *) binaries; /* those that have to do with probes */
    size_t entry_count;            /* theirs, summed */
    struct buf script;
    bool script_is_too_large; /* and so was not read */
};

struct scanner {
    /* Also read scripts and the facts that only a check needs, and leave damaged notes to it. */
    bool thorough;
    void (*visit)(void *context, struct scanned_file *file);
    /* After a failure the scan goes on with the next file that it can reach. */
    void (*fail)(void *context, const struct location *location, const struct error *error);
    void *context;
    struct progress progress;
};

void scan_path(struct scanner *scanner, const char *path);
/* Scans a directory whose files will be installed at their paths within it. */
void scan_root(struct scanner *scanner, const char *directory);
