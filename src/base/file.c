#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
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

    bool ok = content.writer(content.context, stream, error) &&
              ((fflush(stream) == 0 && !ferror(stream)) || error_errno(error, path, "write"));
    return fclose(stream) == 0 ? ok : ok && error_errno(error, path, "write");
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

static int open_temporary(struct staged_file *staged, const char *path, struct error *error)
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

static bool fill_temporary(const struct staged_file *staged, int fd, const char *path, mode_t mode,
                           struct content content, struct error *error)
{
    return fd >= 0 && write_and_close(fdopen(fd, "w"), path, content, error) &&
           (chmod(staged->temporary, mode) == 0 || error_errno(error, path, "set the mode"));
}

bool file_stage(struct staged_file *staged, const char *path, const void *bytes, size_t size,
                struct error *error)
{
    struct content content = {write_bytes, &(struct bytes){bytes, size}};
    int fd = open_temporary(staged, path, error);

    if (fill_temporary(staged, fd, path, mode_for(path), content, error))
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

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                                    SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
static struct staged_file in_progress;

static void remove_and_die(int number)
{
    if (in_progress.temporary)
        unlink(in_progress.temporary);
    raise(number);
}

/* A signal that is ignored stays so. */
static void catch_signals(struct sigaction *before)
{
    const struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = SA_RESETHAND};

    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &before[i]);
        if (before[i].sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &action, NULL);
    }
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

/* Opened by its name, a file that the shell has redirected there would lose what it holds. */
static FILE *open_descriptor(int fd)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");

    if (copy >= 0 && !stream)
        close(copy);
    return stream;
}

static bool replace(const char *path, mode_t mode, struct content content, struct error *error)
{
    struct sigaction actions[COUNT_OF(fatal_signals)];
    struct stat status;
    sigset_t all, mask;
    int named = file_descriptor_named(path);

    if (named >= 0) {
        fflush(stdout);
        return write_and_close(open_descriptor(named), path, content, error);
    }
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(fopen(path, "we"), path, content, error);

    /* The handler must not see `in_progress` while it changes. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    catch_signals(actions);

    int fd = open_temporary(&in_progress, path, error);
    sigprocmask(SIG_SETMASK, &mask, NULL);

    bool ok = fill_temporary(&in_progress, fd, path, mode, content, error);
    sigprocmask(SIG_BLOCK, &all, NULL);
    ok = ok && file_commit(&in_progress, error);
    file_discard(&in_progress);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &actions[i], NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return ok;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
    return replace(path, mode_for(path),
                   (struct content){write_bytes, &(struct bytes){bytes, size}}, error);
}

bool file_write_private(const char *path, file_writer *writer, void *context, struct error *error)
{
    return replace(path, 0600, (struct content){writer, context}, error);
}

bool file_refuse_same(const char *output, const char *input, struct error *error)
{
    struct stat to, from;

    if (stat(output, &to) == 0 && S_ISREG(to.st_mode) && stat(input, &from) == 0 &&
        to.st_dev == from.st_dev && to.st_ino == from.st_ino)
        return error_set(error, output, "the output would replace the input");
    return true;
}
