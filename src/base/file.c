#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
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

static bool write_and_close(int fd, const char *path, const char *bytes, size_t size,
                            struct error *error)
{
    while (size > 0) {
        ssize_t written = write(fd, bytes, size);

        if (written < 0) {
            error_errno(error, path, "write");
            close(fd);
            return false;
        }
        bytes += written;
        size -= written;
    }
    return close(fd) == 0 || error_errno(error, path, "write");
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

int file_stage_open(struct staged_file *staged, const char *path, struct error *error)
{
    staged->path = realpath(path, NULL);
    if (!staged->path)
        staged->path = xstrdup(path);
    staged->temporary = xasprintf("%s.XXXXXX", staged->path);

    int fd = mkostemp(staged->temporary, O_CLOEXEC);
    if (fd < 0) {
        error_errno(error, path, "create");
        free(staged->temporary);
        staged->temporary = NULL;
    }
    return fd;
}

bool file_stage(struct staged_file *staged, const char *path, const void *bytes, size_t size,
                struct error *error)
{
    int fd = file_stage_open(staged, path, error);

    if (fd >= 0 && write_and_close(fd, path, bytes, size, error) &&
        (chmod(staged->temporary, mode_for(path)) == 0 || error_errno(error, path, "set the mode")))
        return true;
    file_discard(staged);
    return false;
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

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        int fd = open(path, O_WRONLY | O_CLOEXEC);

        return fd < 0 ? error_errno(error, path, "open")
                      : write_and_close(fd, path, bytes, size, error);
    }

    /* A signal that came now would leave the temporary file behind. */
    struct staged_file staged;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool ok = file_stage(&staged, path, bytes, size, error) && file_commit(&staged, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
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
