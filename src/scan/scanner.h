/* A scanner is what a scan hands its files to, one at a time. scan.h starts a scan. */
#pragma once

#include "base/error.h"
#include "scan/binary-facts.h"
#include "scan/format.h"
#include "scan/progress.h"

#define TAPSET_DIRECTORY_NAME "/systemtap/tapset"
#define ALTERNATIVES_DIRECTORY "/etc/alternatives/"

enum file_kind {
    FILE_OTHER,
    FILE_CODE, /* ELF, or a static archive */
    FILE_DEBUG,
    FILE_SCRIPT,          /* named *.stp or *.stpm */
    FILE_BPFTRACE_SCRIPT, /* named *.bt */
    FILE_LINK,            /* a symbolic link, or a hard link to a file that was delivered before */

    /* Signs that a build was meant to have a tapset. Only a thorough scan delivers these. */
    FILE_TAPSET_DIRECTORY, /* in a package; its path ends with TAPSET_DIRECTORY_NAME */
    FILE_GHOST_SCRIPT,     /* an RPM lists it as a %ghost, and so does not hold it */
    FILE_TAPSET_PROMISE,   /* not a file: an RPM provides sdt-tapset(NAME), which is in `path` */
};

static inline bool file_kind_is_tapset_sign(enum file_kind kind)
{
    return kind >= FILE_TAPSET_DIRECTORY;
}

/* The kind of a file for which is_script() holds. */
static inline enum file_kind file_kind_of_script(const char *path)
{
    return is_script_name(path) ? FILE_SCRIPT : FILE_BPFTRACE_SCRIPT;
}

/* The strings last until the visitor returns. It may take over the binaries and the script. */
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
    size_t entry_count;            /* the sum over the binaries */
    char *bytes;                   /* of code in a package */
    size_t size;
    struct buf script;
    bool script_is_too_large; /* and so was not read */
};

struct scanner {
    /* Also deliver scripts, links and the facts that only verify needs. A damaged note is then not
     * a failure, but is left in the binary for the visitor to judge. */
    bool thorough;
    void (*visit)(void *context, struct scanned_file *file);
    /* After a failure the scan goes on with the next file that it can reach. */
    void (*fail)(void *context, const struct location *location, const struct error *error);
    void *context;
    struct progress progress;
    bool reads_debug_info; /* see debug-info.h */
};

/* For the readers of files. Delivering a file frees whatever the visitor has not taken over. */
void scanner_deliver(struct scanner *scanner, struct scanned_file *file);
void scanner_fail(struct scanner *scanner, const struct location *location,
                  const struct error *error);
/* Frees the file's binaries and script. */
void scanned_file_clear(struct scanned_file *file);
