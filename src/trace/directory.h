/* The directory that is a trace. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

#define METADATA_FILE "metadata"
#define DATA_FILE_PREFIX "events-"
/* A file is prepared under this name, which CTF readers ignore, and then renamed. */
#define DRAFT_FILE ".draft"

enum {
    /* A trace may have more data files than a process may open; the others are opened for each use.
     */
    MAX_OPEN_DATA_FILES = 64,
};

struct trace_directory {
    char *path;
    int fd;
    bool is_new;
    string_list names; /* from directory_list(): sorted, without hidden files */
    struct arena arena;
};

bool is_data_file(const char *name);

/* Close the directory even if these fail. */
bool directory_open(struct trace_directory *directory, const char *path, struct error *error);
/* Leaves it empty and locked against other writers; trace_writer_create() has the rules. */
bool directory_claim(struct trace_directory *directory, const char *path, bool replace,
                     struct error *error);
void directory_close(struct trace_directory *directory);

bool directory_list(struct trace_directory *directory, struct error *error);

/* Removes the trace from a claimed directory, and the directory itself if the claim made it. */
void directory_remove(struct trace_directory *directory);

/* Opens a regular file; returns -1 on failure. `size` may be NULL. */
int directory_open_file(const struct trace_directory *directory, const char *name, int flags,
                        off_t *size, struct error *error);

/* Makes or replaces a file in one step: `size` bytes, and then a hole up to `file_size`. */
bool directory_publish(const struct trace_directory *directory, const char *name, const void *bytes,
                       size_t size, off_t file_size, struct error *error);

/* As error_errno(), for a file of the trace. */
bool directory_fail(const struct trace_directory *directory, const char *name, const char *action,
                    struct error *error);

/* As pwrite(), until all is written. */
bool write_all_at(int fd, const void *bytes, size_t size, off_t offset);
