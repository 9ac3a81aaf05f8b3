#include "trace/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

bool directory_list(struct trace_directory *directory, struct error *error)
{
    struct dirent **entries;
    int count = scandirat(directory->fd, ".", &entries, is_visible, versionsort);

    if (count < 0)
        return error_errno(error, directory->path, "list the trace");
    directory->names.count = 0;
    arena_free(&directory->arena);
    for (int i = 0; i < count; i++) {
        VEC_PUSH(&directory->names, arena_strdup(&directory->arena, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return true;
}

static bool attach(struct trace_directory *directory, const char *path)
{
    *directory = (struct trace_directory){.path = xstrdup(path)};
    directory->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return directory->fd >= 0;
}

bool directory_open(struct trace_directory *directory, const char *path, struct error *error)
{
    if (attach(directory, path))
        return true;
    if (errno != ENOTDIR)
        return error_errno(error, path, "open the trace");
    error_set(error, path, "this is not a trace");
    return error_hint(error, "a trace is the directory that 'sdtkit record -o' makes");
}

bool is_data_file(const char *name)
{
    if (!text_starts_with(name, DATA_FILE_PREFIX))
        return false;
    name += strlen(DATA_FILE_PREFIX);
    return *name && !name[strspn(name, "0123456789")];
}

/* Another tracer's CTF trace does not count, because its data files have other names. */
static bool holds_only_a_trace(const struct trace_directory *directory)
{
    char start[16] = "";
    int fd = openat(directory->fd, METADATA_FILE, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        return false;

    bool is_ctf = read(fd, start, sizeof start - 1) > 0 && text_starts_with(start, "/* CTF 1.8");
    close(fd);
    VEC_EACH (name, &directory->names)
        if (!is_data_file(*name) && strcmp(*name, METADATA_FILE) != 0)
            return false;
    return is_ctf;
}

/* Removes the metadata last, so that an interrupted removal leaves a trace that can be replaced. */
static bool remove_files(const struct trace_directory *directory, struct error *error)
{
    VEC_EACH (name, &directory->names)
        if (is_data_file(*name) && unlinkat(directory->fd, *name, 0) != 0)
            return directory_fail(directory, *name, "remove", error);
    return unlinkat(directory->fd, METADATA_FILE, 0) == 0 ||
           directory_fail(directory, METADATA_FILE, "remove", error);
}

bool directory_claim(struct trace_directory *directory, const char *path, bool replace,
                     struct error *error)
{
    bool is_new = mkdir(path, 0700) == 0;

    *directory = (struct trace_directory){.fd = -1};
    if (!is_new && errno != EEXIST)
        return error_errno(error, path, "create the trace");
    if (!attach(directory, path))
        return errno == ENOTDIR ? error_set(error, path, "this exists and is not a trace")
                                : error_errno(error, path, "open the trace");
    directory->is_new = is_new;
    /* Some network file systems cannot lock a directory, which is no reason to refuse them. */
    if (flock(directory->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(error, path, "another process is recording to this trace");
    if (!directory_list(directory, error))
        return false;
    if (directory->names.count == 0)
        return true;
    if (!holds_only_a_trace(directory))
        return error_set(error, path, "this exists and holds files that are not part of a trace");
    if (replace)
        return remove_files(directory, error);
    error_set(error, path, "this trace already exists");
    return error_hint(error, "name another, or replace it with sdtkit record -f");
}

bool directory_has_writer(const struct trace_directory *directory)
{
    if (flock(directory->fd, LOCK_SH | LOCK_NB) != 0)
        return true;
    flock(directory->fd, LOCK_UN);
    return false;
}

void directory_remove(struct trace_directory *directory)
{
    AUTO_ERROR ignored = {0};

    if (directory_list(directory, &ignored))
        remove_files(directory, &ignored);
    if (directory->is_new)
        rmdir(directory->path);
}

void directory_close(struct trace_directory *directory)
{
    if (directory->fd >= 0)
        close(directory->fd);
    free(directory->path);
    VEC_FREE(&directory->names);
    arena_free(&directory->arena);
}

int directory_open_file(const struct trace_directory *directory, const char *name, int flags,
                        off_t *size, struct error *error)
{
    struct stat status;
    int fd = openat(directory->fd, name, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0600);

    if (fd < 0 || fstat(fd, &status) != 0) {
        directory_fail(directory, name, "open", error);
    } else if (!S_ISREG(status.st_mode)) {
        error_set(error, directory->path, "'%s' is not a regular file", name);
    } else {
        if (size)
            *size = status.st_size;
        return fd;
    }
    if (fd >= 0)
        close(fd);
    return -1;
}

bool write_all_at(int fd, const void *bytes, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(fd, (const char *)bytes + done, size - done, offset + (off_t)done);

        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += written;
    }
    return true;
}

bool directory_publish(const struct trace_directory *directory, const char *name, const void *bytes,
                       size_t size, off_t file_size, struct error *error)
{
    unlinkat(directory->fd, DRAFT_FILE, 0);

    int fd = openat(directory->fd, DRAFT_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return directory_fail(directory, name, "create", error);

    bool is_written = write_all_at(fd, bytes, size, 0) && ftruncate(fd, file_size) == 0;
    if (close(fd) == 0 && is_written &&
        renameat(directory->fd, DRAFT_FILE, directory->fd, name) == 0)
        return true;
    directory_fail(directory, name, "write", error);
    unlinkat(directory->fd, DRAFT_FILE, 0);
    return false;
}

bool directory_fail(const struct trace_directory *directory, const char *name, const char *action,
                    struct error *error)
{
    int cause = errno;
    AUTO_FREE char *place = xasprintf("%s/%s", directory->path, name);

    errno = cause;
    return error_errno(error, place, action);
}
