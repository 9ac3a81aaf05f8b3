/*
 * Directories are listed by one thread and their files read by several, a batch at a time, so that
 * results come out in the order of their names and memory does not grow with the tree.
 */
#include "scan/disk.h"

#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "scan/package.h"

enum {
    BATCH_SIZE = 4096,
    FILES_PER_THREAD = 64,
};

struct tree {
    struct scanner *scanner;
    const char *prefix; /* of installed paths: the directory's real path, or "" for a root */
    size_t top_length;  /* of the directory as it was named, less any final slash */
    bool is_root;
    bool looks_staged;

    VEC(struct disk_file) batch;
    atomic_size_t next_in_batch;
    struct arena batch_text;

    struct map first_names; /* by device and inode, for code with several names */
    struct arena lasting_text;
};

static void *read_batch(void *context)
{
    struct tree *tree = context;

    for (size_t i; (i = tree->next_in_batch++) < tree->batch.count;) {
        struct disk_file *disk = &tree->batch.items[i];

        if (disk->file.kind != FILE_LINK && !disk->error.message)
            disk_file_read(disk, tree->scanner->thorough);
    }
    return NULL;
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

static void flush_batch(struct tree *tree)
{
    pthread_t threads[MAX_THREADS];
    size_t count = 0, wanted = tree->batch.count / FILES_PER_THREAD, limit = thread_count() - 1;

    tree->next_in_batch = 0;
    while (count < wanted && count < limit &&
           !pthread_create(&threads[count], NULL, read_batch, tree))
        count++;
    read_batch(tree);
    while (count > 0)
        pthread_join(threads[--count], NULL);

    VEC_EACH (disk, &tree->batch) {
        fold_hard_link(tree, disk);
        disk_file_finish(tree->scanner, disk);
    }
    tree->batch.count = 0;
    arena_free(&tree->batch_text);
}

static char *join(struct arena *arena, const char *first, const char *second)
{
    char *joined = arena_alloc(arena, strlen(first) + strlen(second) + 1);

    stpcpy(stpcpy(joined, first), second);
    return joined;
}

static struct disk_file *add_file(struct tree *tree, const char *path)
{
    if (tree->batch.count == BATCH_SIZE)
        flush_batch(tree);

    const char *name = arena_strdup(&tree->batch_text, path);
    const char *inner_path = name + tree->top_length;
    VEC_PUSH(&tree->batch,
             (struct disk_file){.file = {
                                    .location.file = name,
                                    .path = join(&tree->batch_text, tree->prefix, inner_path),
                                    .inner_path = inner_path,
                                    .staged_path = tree->looks_staged ? inner_path : NULL,
                                    .on_host = !tree->is_root,
                                }});
    return &tree->batch.items[tree->batch.count - 1];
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
    disk->file.link_target = arena_strndup(&tree->batch_text, target, length);
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_names(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

/* Links are never followed, so the walk cannot loop, and PATH_MAX bounds its depth. */
static void walk(struct tree *tree, struct buf *path)
{
    size_t length = path->length;
    struct dirent **entries;

    buf_putc(path, '/');

    int count = scandir(buf_text(path), &entries, is_child, compare_names);
    if (count < 0) {
        AUTO_ERROR error = {0};

        error_errno(&error, NULL, "read the directory");
        scanner_fail(tree->scanner, &(struct location){.file = buf_text(path)}, &error);
        return;
    }
    for (int i = 0; i < count; i++) {
        unsigned type = entries[i]->d_type;
        struct stat status;

        buf_truncate(path, length + 1);
        buf_puts(path, entries[i]->d_name);
        free(entries[i]);
        if (type == DT_UNKNOWN)
            type = lstat(buf_text(path), &status) == 0 ? IFTODT(status.st_mode) : DT_REG;
        if (type == DT_DIR)
            walk(tree, path);
        else if (type == DT_REG)
            add_file(tree, buf_text(path));
        else if (type == DT_LNK && tree->scanner->thorough)
            add_link(tree, buf_text(path));
    }
    free(entries);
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
    struct tree tree = {
        .scanner = scanner,
        .prefix = is_top ? "" : real_path,
        .top_length = path.length,
        .is_root = is_root,
        .looks_staged = !is_top && access(usr, F_OK) == 0,
    };

    walk(&tree, &path);
    flush_batch(&tree);
    VEC_FREE(&tree.batch);
    map_free(&tree.first_names);
    arena_free(&tree.lasting_text);
}
