/*
 * Directories are listed by one thread and their files read by several, a batch at a time, so that
 * results come out in the order of their names and memory does not grow with the tree.
 */
#include "scan/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/order.h"
#include "base/text.h"
#include "scan/package.h"

enum {
    BATCH_SIZE = 8192,
    FILES_PER_TURN = 32,
    FILES_PER_THREAD = 64,
    LISTING_STEP = 32 * 1024,
    MAX_OPEN_DEPTH = 16, /* deeper directories are opened by their whole paths */
};

struct batch {
    VEC(struct disk_file) files;
    struct arena text;
    bool thorough;
    atomic_size_t next;
    pthread_t threads[MAX_THREADS];
    size_t thread_count;
};

struct tree {
    struct scanner *scanner;
    const char *prefix; /* of installed paths: the directory's real path, or "" for a root */
    size_t top_length;  /* of the directory as it was named, less any final slash */
    bool is_root;
    bool looks_staged;

    /* The walk fills one batch while other threads read the one before it. */
    struct batch *filling;
    struct batch *reading;

    struct map first_names; /* by device and inode, for code with several names */
    struct arena lasting_text;
    void *listing_step; /* LISTING_STEP bytes */
};

/* Opening a file by its whole path costs as much as reading it, so its directory is kept open. */
struct open_directory {
    int fd;
    const char *path;
    size_t length;
};

static size_t directory_length(const char *path)
{
    return basename(path) - path;
}

/* Makes the path relative to the open directory, if it lies below. Returns what it starts from. */
static int shorten(const struct open_directory *directory, const char **path)
{
    if (directory->fd < 0 || strncmp(*path, directory->path, directory->length) != 0)
        return AT_FDCWD;
    *path += directory->length;
    return directory->fd;
}

static void enter(struct open_directory *directory, const char *path, size_t length)
{
    AUTO_FREE char *parent = xstrndup(path, length);
    const char *rest = parent;
    int start = shorten(directory, &rest), fd = openat(start, rest, O_PATH | O_CLOEXEC);

    if (directory->fd >= 0)
        close(directory->fd);
    *directory = (struct open_directory){fd, path, length};
}

/* A directory is worth opening only if a later file, which may be NULL, is in it too. */
static void read_file(struct disk_file *disk, const struct disk_file *later,
                      struct open_directory *directory, bool thorough)
{
    const char *path = disk->file.location.file;
    size_t length = directory_length(path);

    if ((length != directory->length || memcmp(path, directory->path, length) != 0) && later &&
        !strncmp(path, later->file.location.file, length))
        enter(directory, path, length);

    int start = shorten(directory, &path);
    disk_file_read(disk, start, path, thorough);
}

static void *read_batch(void *context)
{
    struct batch *batch = context;
    struct open_directory directory = {.fd = -1, .path = ""};

    for (size_t first;
         (first = atomic_fetch_add(&batch->next, FILES_PER_TURN)) < batch->files.count;) {
        for (size_t i = first; i < first + FILES_PER_TURN && i < batch->files.count; i++) {
            struct disk_file *disk = &batch->files.items[i];

            if (disk->file.kind != FILE_LINK && !disk->error.message)
                read_file(disk, i + 3 < batch->files.count ? disk + 3 : NULL, &directory,
                          batch->thorough);
        }
    }
    if (directory.fd >= 0)
        close(directory.fd);
    return NULL;
}

static void *run_reader(void *batch)
{
    /* Threads that share a table of descriptors wait for its lock at each open and close. */
    unshare(CLONE_FILES);
    /* They also count references to shared credentials, which setting this to itself copies. */
    prctl(PR_SET_KEEPCAPS, (long)prctl(PR_GET_KEEPCAPS));
    return read_batch(batch);
}

static void start_reading(struct batch *batch)
{
    size_t wanted = batch->files.count / FILES_PER_THREAD, limit = thread_count() - 1;

    batch->next = 0;
    while (batch->thread_count < wanted && batch->thread_count < limit &&
           !pthread_create(&batch->threads[batch->thread_count], NULL, run_reader, batch))
        batch->thread_count++;
}

static void finish_reading(struct batch *batch)
{
    read_batch(batch);
    while (batch->thread_count > 0)
        pthread_join(batch->threads[--batch->thread_count], NULL);
}

static void fold_hard_link(struct tree *tree, struct disk_file *disk)
{
    if (disk->file.kind != FILE_CODE || disk->status.st_nlink < 2)
        return;

    const char *key = arena_printf(&tree->lasting_text, "%jx:%jx", (uintmax_t)disk->status.st_dev,
                                   (uintmax_t)disk->status.st_ino);
    void **first_name = map_slot(&tree->first_names, key, strlen(key));
    if (*first_name) {
        scanned_file_clear(&disk->file);
        disk->file.kind = FILE_LINK;
        disk->file.link_target = *first_name;
    } else {
        *first_name = arena_strdup(&tree->lasting_text, disk->file.path);
    }
}

/* Delivers the batch that was being read, and starts on the one that was being filled. */
static void swap_batches(struct tree *tree)
{
    struct batch *done = tree->reading;

    finish_reading(done);
    tree->reading = tree->filling;
    tree->filling = done;
    start_reading(tree->reading);
    VEC_EACH (disk, &done->files) {
        fold_hard_link(tree, disk);
        disk_file_finish(tree->scanner, disk);
    }
    done->files.count = 0;
    arena_free(&done->text);
}

static char *join(struct arena *arena, const char *first, const char *second)
{
    char *joined = arena_alloc(arena, strlen(first) + strlen(second) + 1);

    stpcpy(stpcpy(joined, first), second);
    return joined;
}

static struct disk_file *add_file(struct tree *tree, const char *path)
{
    if (tree->filling->files.count == BATCH_SIZE)
        swap_batches(tree);

    const char *name = arena_strdup(&tree->filling->text, path);
    const char *inner_path = name + tree->top_length;
    VEC_PUSH(&tree->filling->files,
             (struct disk_file){.file = {
                                    .location.file = name,
                                    .path = join(&tree->filling->text, tree->prefix, inner_path),
                                    .inner_path = inner_path,
                                    .staged_path = tree->looks_staged ? inner_path : NULL,
                                    .on_host = !tree->is_root,
                                }});
    return &tree->filling->files.items[tree->filling->files.count - 1];
}

static void add_link(struct tree *tree, const char *path)
{
    struct disk_file *disk = add_file(tree, path);
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);

    if (length < 0) {
        error_errno(&disk->error, NULL, "read the link");
        return;
    }
    disk->file.kind = FILE_LINK;
    disk->file.link_target = arena_strndup(&tree->filling->text, target, length);
}

static bool is_child(const struct dirent64 *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(struct dirent64 *const *)left)->d_name,
                  (*(struct dirent64 *const *)right)->d_name);
}

struct listing {
    VEC(struct dirent64 *) entries; /* by name */
    struct arena arena;
};

static bool list_directory(struct tree *tree, int fd, struct listing *listing)
{
    ssize_t size;

    while ((size = getdents64(fd, tree->listing_step, LISTING_STEP)) > 0) {
        char *at = memcpy(arena_alloc(&listing->arena, size), tree->listing_step, size);

        for (const char *end = at + size; at < end; at += ((struct dirent64 *)at)->d_reclen)
            if (is_child((struct dirent64 *)at))
                VEC_PUSH(&listing->entries, (struct dirent64 *)at);
    }
    VEC_SORT(&listing->entries, compare_names);
    return size == 0;
}

/*
 * Links are never followed, so the walk cannot loop, and PATH_MAX bounds its depth. `name` is the
 * directory's in `parent`, unless that is -1.
 */
static void walk(struct tree *tree, struct buf *path, int parent, const char *name, unsigned depth)
{
    size_t length = path->length;
    struct listing listing = {0};

    buf_putc(path, '/');

    int fd = openat(parent < 0 ? AT_FDCWD : parent, parent < 0 ? buf_text(path) : name,
                    O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || !list_directory(tree, fd, &listing)) {
        AUTO_ERROR error = {0};

        error_errno(&error, NULL, "read the directory");
        scanner_fail(tree->scanner, &(struct location){.file = buf_text(path)}, &error);
    }
    if (fd >= 0 && depth >= MAX_OPEN_DEPTH) {
        close(fd);
        fd = -1;
    }
    VEC_EACH (entry, &listing.entries) {
        unsigned type = (*entry)->d_type;
        struct stat status;

        buf_truncate(path, length + 1);
        buf_puts(path, (*entry)->d_name);
        if (type == DT_UNKNOWN)
            type = lstat(buf_text(path), &status) == 0 ? IFTODT(status.st_mode) : DT_REG;
        if (type == DT_DIR)
            walk(tree, path, fd, (*entry)->d_name, depth + 1);
        else if (type == DT_REG)
            add_file(tree, buf_text(path));
        else if (type == DT_LNK && tree->scanner->thorough)
            add_link(tree, buf_text(path));
    }
    if (fd >= 0)
        close(fd);
    VEC_FREE(&listing.entries);
    arena_free(&listing.arena);
}

void tree_scan(struct scanner *scanner, const char *directory, bool is_root)
{
    AUTO_FREE char *real_path = realpath(directory, NULL);
    AUTO_FREE char *usr = xasprintf("%s/usr/.", directory);
    AUTO_BUF path = {0};

    if (!real_path) {
        AUTO_ERROR error = {0};

        error_errno(&error, NULL, "open");
        scanner_fail(scanner, &(struct location){.file = directory}, &error);
        return;
    }
    buf_puts(&path, directory);
    while (text_ends_with(buf_text(&path), "/"))
        buf_truncate(&path, path.length - 1);

    bool is_top = is_root || !strcmp(real_path, "/");
    struct batch batches[] = {{.thorough = scanner->thorough}, {.thorough = scanner->thorough}};
    AUTO_FREE void *listing_step = xreallocarray(NULL, LISTING_STEP, 1);
    struct tree tree = {
        .listing_step = listing_step,
        .filling = &batches[0],
        .reading = &batches[1],
        .scanner = scanner,
        .prefix = is_top ? "" : real_path,
        .top_length = path.length,
        .is_root = is_root,
        .looks_staged = !is_top && access(usr, F_OK) == 0,
    };

    walk(&tree, &path, -1, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(batches); i++)
        swap_batches(&tree);
    for (size_t i = 0; i < COUNT_OF(batches); i++)
        VEC_FREE(&batches[i].files);
    map_free(&tree.first_names);
    arena_free(&tree.lasting_text);
}
