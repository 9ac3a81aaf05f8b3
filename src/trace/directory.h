/* Opens, creates and lists the directory of a trace, and the files in it. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

#define METADATA_FILE "metadata"
#define DATA_FILE_PREFIX "events-"
/* A file is prepared under this name, which CTF readers ignore, and then renamed. */
#define DRAFT_FILE ".draft"

enum {
    /* A trace may have more files than a process may open, so any more are opened for each use. */
    MAX_OPEN_DATA_FILES = 64,
};

struct trace_directory {
    char *path;
    int fd;
    bool is_new;       /* directory_claim() created it */
    string_list names; /* of its files, sorted and without hidden ones; see directory_list() */
    struct arena arena;
};

bool is_data_file(const char *name);

/* Call directory_close() after either of these two, even if it fails. */
bool directory_open(struct trace_directory *directory, const char *path, struct error *error);
/*
 * Creates or empties the directory for a new trace, and locks it against other writers. See
 * trace_writer_create() for what may be replaced.
 */
bool directory_claim(struct trace_directory *directory, const char *path, bool replace,
                     struct error *error);
void directory_close(struct trace_directory *directory);

/* Whether a recorder has claimed the directory. True also if the file system cannot tell. */
bool directory_has_writer(const struct trace_directory *directory);

/* Fills in `names`, and frees the names that it held. */
bool directory_list(struct trace_directory *directory, struct error *error);

/* Removes the trace from a claimed directory, and the directory itself if the claim made it. */
void directory_remove(struct trace_directory *directory);

/* Opens a regular file; returns -1 on failure. `size` may be NULL. */
int directory_open_file(const struct trace_directory *directory, const char *name, int flags,
                        off_t *size, struct error *error);

/*
 * Creates or replaces a file atomically. It holds the `size` bytes, and then a hole up to
 * `file_size`.
 */
bool directory_publish(const struct trace_directory *directory, const char *name, const void *bytes,
                       size_t size, off_t file_size, struct error *error);

/* Sets the error to "PATH/NAME: cannot ACTION", with errno's text. Returns false. */
bool directory_fail(const struct trace_directory *directory, const char *name, const char *action,
                    struct error *error);

/* Repeats pwrite() until every byte is written. Returns false, with errno set, on failure. */
bool write_all_at(int fd, const void *bytes, size_t size, off_t offset);
