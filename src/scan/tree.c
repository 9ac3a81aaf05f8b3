#include "scan/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/order.h"
#include "base/text.h"
#include "scan/readers.h"

enum {
    LISTING_STEP = 32 * 1024,
    MAX_OPEN_DEPTH = 16, /* deeper directories are opened by their whole paths */
};

struct tree {
    struct scanner *scanner;
    const char *prefix; /* of installed paths: the directory's real path, or "" for a root */
    size_t top_length;  /* of the directory as it was named, less any final slash */
    bool is_root;
    bool looks_staged; /* it has a directory called usr */
    struct readers *readers;

    struct map first_names; /* by device and inode, for code with several names */
    struct arena lasting_text;
    void *listing_step; /* LISTING_STEP bytes */
};

/* Code with several names is delivered once, and then as links, so that no site counts twice. */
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

static void deliver(void *context, struct disk_file *disk)
{
    struct tree *tree = context;

    fold_hard_link(tree, disk);
    disk_file_finish(tree->scanner, disk);
}

static char *join(struct arena *arena, const char *first, const char *second)
{
    char *joined = arena_alloc(arena, strlen(first) + strlen(second) + 1);

    stpcpy(stpcpy(joined, first), second);
    return joined;
}

static void read_link(struct disk_file *disk, struct arena *text)
{
    char target[PATH_MAX];
    ssize_t length = readlink(disk->file.location.file, target, sizeof target);

    if (length < 0) {
        error_errno(&disk->error, NULL, "read the link");
        return;
    }
    disk->file.kind = FILE_LINK;
    disk->file.link_target = arena_strndup(text, target, length);
}

static void add_file(struct tree *tree, const char *path, bool is_link)
{
    struct arena *text;
    struct disk_file *disk = readers_add(tree->readers, &text);
    const char *name = arena_strdup(text, path), *inner_path = name + tree->top_length;

    disk->file = (struct scanned_file){
        .location.file = name,
        .path = join(text, tree->prefix, inner_path),
        .inner_path = inner_path,
        .staged_path = tree->looks_staged ? inner_path : NULL,
        .on_host = !tree->is_root,
    };
    if (is_link)
        read_link(disk, text);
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

struct directory_listing {
    VEC(struct dirent64 *) entries; /* by name */
    struct arena arena;
};

static bool list_directory(struct tree *tree, int fd, struct directory_listing *listing)
{
    ssize_t size;

    /* glibc has a getdents64() only from 2.30. */
    while ((size = syscall(SYS_getdents64, fd, tree->listing_step, LISTING_STEP)) > 0) {
        char *at = memcpy(arena_alloc(&listing->arena, size), tree->listing_step, size);

        for (const char *end = at + size; at < end; at += ((struct dirent64 *)at)->d_reclen)
            if (is_child((struct dirent64 *)at))
                VEC_PUSH(&listing->entries, (struct dirent64 *)at);
    }
    VEC_SORT(&listing->entries, compare_names);
    return size == 0;
}

/*
 * Links are never followed, so the walk cannot loop, and PATH_MAX bounds its depth. The directory
 * is opened as `name` in the open directory `parent`, or by its whole `path` if `parent` is -1.
 */
static void walk(struct tree *tree, struct buf *path, int parent, const char *name, unsigned depth)
{
    size_t length = path->length;
    struct directory_listing listing = {0};

    buf_putc(path, '/');

    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    int fd = parent < 0 ? open(buf_text(path), flags) : openat(parent, name, flags);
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
        else if (type == DT_REG || (type == DT_LNK && tree->scanner->thorough))
            add_file(tree, buf_text(path), type == DT_LNK);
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
    AUTO_FREE void *listing_step = xreallocarray(NULL, LISTING_STEP, 1);
    struct tree tree = {
        .listing_step = listing_step,
        .readers = readers_new(scanner->thorough, deliver, &tree),
        .scanner = scanner,
        .prefix = is_top ? "" : real_path,
        .top_length = path.length,
        .is_root = is_root,
        .looks_staged = !is_top && access(usr, F_OK) == 0,
    };

    walk(&tree, &path, -1, NULL, 0);
    readers_finish(tree.readers);
    map_free(&tree.first_names);
    arena_free(&tree.lasting_text);
}
