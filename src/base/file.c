#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
};

bool file_read_fd(int fd, const char *name, size_t limit, struct buf *content, struct error *error)
{
    for (size_t total = 0; total <= limit;) {
        ssize_t size = read(fd, buf_reserve(content, READ_SIZE), READ_SIZE);

        if (size < 0)
            return error_errno(error, name, "read");
        if (size == 0)
            return true;
        buf_commit(content, size);
        total += size;
    }
    return error_set(error, name, "larger than the limit of %zu bytes", limit);
}

bool file_read(const char *path, size_t limit, struct buf *content, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return error_errno(error, path, "open");

    bool ok = file_read_fd(fd, path, limit, content, error);
    close(fd);
    return ok;
}

struct content {
    file_writer *writer;
    void *context;
};

struct bytes {
    const void *start;
    size_t size;
};

static bool write_bytes(void *context, FILE *stream, struct error *error)
{
    const struct bytes *bytes = context;

    (void)error;
    if (bytes->size)
        fwrite(bytes->start, 1, bytes->size, stream);
    return true;
}

static bool write_and_close(FILE *stream, const char *path, struct content content,
                            struct error *error)
{
    if (!stream)
        return error_errno(error, path, "open");

    bool ok = content.writer(content.context, stream, error);
    if (ok && (fflush(stream) != 0 || ferror(stream)))
        ok = error_errno(error, path, "write");
    if (fclose(stream) != 0 && ok)
        ok = error_errno(error, path, "write");
    return ok;
}

static mode_t mode_for(const char *path)
{
    struct stat status;

    if (stat(path, &status) == 0)
        return status.st_mode & 0777;

    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* The file that a write to `path` replaces. The caller frees it. */
static char *follow_links(const char *path)
{
    char *target = realpath(path, NULL);

    return target ? target : xstrdup(path);
}

static int open_temporary(struct staged_file *staged, const char *path, struct error *error)
{
    staged->path = follow_links(path);
    staged->temporary = xasprintf("%s.XXXXXX", staged->path);

    int fd = mkostemp(staged->temporary, O_CLOEXEC);
    if (fd < 0) {
        error_errno(error, path, "create");
        free(staged->temporary);
        staged->temporary = NULL;
    }
    return fd;
}

static bool stage(struct staged_file *staged, const char *path, mode_t mode, struct content content,
                  struct error *error)
{
    int fd = open_temporary(staged, path, error);
    bool ok = fd >= 0 && write_and_close(fdopen(fd, "w"), path, content, error);

    if (ok && chmod(staged->temporary, mode) != 0)
        ok = error_errno(error, path, "set the mode");
    if (!ok)
        file_discard(staged);
    return ok;
}

bool file_stage(struct staged_file *staged, const char *path, const void *bytes, size_t size,
                struct error *error)
{
    return stage(staged, path, mode_for(path),
                 (struct content){write_bytes, &(struct bytes){bytes, size}}, error);
}

bool file_commit(struct staged_file *staged, struct error *error)
{
    bool ok =
        rename(staged->temporary, staged->path) == 0 || error_errno(error, staged->path, "replace");

    if (ok) {
        free(staged->temporary);
        staged->temporary = NULL;
    }
    file_discard(staged);
    return ok;
}

void file_discard(struct staged_file *staged)
{
    if (staged->temporary)
        unlink(staged->temporary);
    free(staged->temporary);
    free(staged->path);
    *staged = (struct staged_file){0};
}

int file_descriptor_named(const char *path)
{
    int fd, length = 0;

    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
        return STDOUT_FILENO;
    if (!strcmp(path, "/dev/stderr"))
        return STDERR_FILENO;
    // NOLINTNEXTLINE(cert-err34-c): nine digits cannot overflow
    return sscanf(path, "/dev/fd/%9d%n", &fd, &length) == 1 && !path[length] ? fd : -1;
}

/* Closing the stream leaves `fd` open. */
static FILE *open_descriptor(int fd)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");

    if (copy >= 0 && !stream)
        close(copy);
    return stream;
}

static bool can_be_replaced(const char *path)
{
    struct stat status;

    if (file_descriptor_named(path) >= 0)
        return false;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode);
}

static bool write_in_place(const char *path, struct content content, struct error *error)
{
    int fd = file_descriptor_named(path);

    if (fd < 0)
        return write_and_close(fopen(path, "we"), path, content, error);
    /* Opening /dev/stdout by its name would empty a file that the shell is appending to. */
    fflush(stdout);
    return write_and_close(open_descriptor(fd), path, content, error);
}

/* Signals wait while a temporary file has a name, so none can end the program and leave it behind.
 */
static sigset_t block_signals(void)
{
    sigset_t all, before;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

static bool replace(const char *path, mode_t mode, struct content content, struct error *error)
{
    struct staged_file staged = {0};
    sigset_t mask = block_signals();
    bool ok = stage(&staged, path, mode, content, error) && file_commit(&staged, error);

    sigprocmask(SIG_SETMASK, &mask, NULL);
    return ok;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
    struct content content = {write_bytes, &(struct bytes){bytes, size}};

    if (!can_be_replaced(path))
        return write_in_place(path, content, error);
    return replace(path, mode_for(path), content, error);
}

/* A link cannot replace a file, so the unnamed file first takes the name of a temporary one. */
static bool replace_with_unnamed(const char *path, int unnamed, struct error *error)
{
    AUTO_FREE char *source = xasprintf("/proc/self/fd/%d", unnamed);
    struct staged_file staged = {0};
    sigset_t mask = block_signals();
    int placeholder = open_temporary(&staged, path, error);
    bool ok = placeholder >= 0;

    if (ok) {
        close(placeholder);
        unlink(staged.temporary);
        if (linkat(AT_FDCWD, source, AT_FDCWD, staged.temporary, AT_SYMLINK_FOLLOW) == 0)
            ok = file_commit(&staged, error);
        else
            ok = error_errno(error, path, "create");
    }
    file_discard(&staged);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return ok;
}

/* This may take too long for Ctrl-C to wait, so the file has no name until it is complete. */
bool file_write_private(const char *path, file_writer *writer, void *context, struct error *error)
{
    struct content content = {writer, context};

    if (!can_be_replaced(path))
        return write_in_place(path, content, error);

    AUTO_FREE char *target = follow_links(path);
    int unnamed = open(dirname(target), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    /* Some file systems, such as NFS, have no unnamed files. */
    if (unnamed < 0)
        return replace(path, 0600, content, error);

    bool ok = write_and_close(open_descriptor(unnamed), path, content, error) &&
              replace_with_unnamed(path, unnamed, error);
    close(unnamed);
    return ok;
}

bool file_refuse_same(const char *output, const char *input, struct error *error)
{
    struct stat to, from;

    if (stat(output, &to) == 0 && S_ISREG(to.st_mode) && stat(input, &from) == 0 &&
        to.st_dev == from.st_dev && to.st_ino == from.st_ino)
        return error_set(error, output, "the output would replace the input");
    return true;
}
