#include "verify/paths.h"

#include <fnmatch.h>
#include <limits.h>

#include "base/text.h"

enum {
    MAX_LINKS = 40, /* as in Linux */
};

static void add_entry(struct paths *paths, const char *path, const struct set_file *file)
{
    struct path_entry *entry = arena_alloc(&paths->arena, sizeof *entry);
    void **slot = name_slot(&paths->by_path, path);

    *entry = (struct path_entry){path, file, *slot};
    if (!*slot)
        VEC_PUSH(&paths->entries, entry);
    *slot = entry;
}

void paths_index(struct paths *paths, const struct set *set)
{
    VEC_EACH (file, &set->files) {
        add_entry(paths, (*file)->path, *file);
        if ((*file)->staged_path)
            add_entry(paths, (*file)->staged_path, *file);
    }
}

const struct path_entry *paths_entry(const struct paths *paths, const char *path)
{
    return name_get(&paths->by_path, path);
}

void paths_free(struct paths *paths)
{
    VEC_FREE(&paths->entries);
    map_free(&paths->by_path);
    arena_free(&paths->arena);
}

/*
 * /bin, /sbin and /lib* are links into /usr, although no package of the set ships those links.
 * Returns the path's other spelling, with or without /usr, or NULL if it has none.
 */
static char *other_spelling(const char *path)
{
    static const char *const merged[] = {"/bin/",   "/sbin/",  "/lib/",
                                         "/lib32/", "/lib64/", "/libx32/"};
    const char *rest = text_starts_with(path, "/usr/") ? path + strlen("/usr") : path;

    for (size_t i = 0; i < COUNT_OF(merged); i++)
        if (text_starts_with(rest, merged[i]))
            return xasprintf("%s%s", rest == path ? "/usr" : "", rest);
    return NULL;
}

static const struct path_entry *find_either(const struct paths *paths, const char *path)
{
    const struct path_entry *entry = paths_entry(paths, path);
    AUTO_FREE char *other = entry ? NULL : other_spelling(path);

    return other ? paths_entry(paths, other) : entry;
}

static void drop_last_part(struct buf *path)
{
    const char *slash = strrchr(buf_text(path), '/');

    buf_truncate(path, slash ? (size_t)(slash - path->data) : 0);
}

/* Adds the files at `path` to `found`, if that is not NULL. Returns a link's target, or NULL. */
static const char *visit(const struct paths *paths, const char *path, struct path_result *found)
{
    const struct path_entry *first = find_either(paths, path);
    const char *target = NULL;

    for (const struct path_entry *entry = first; entry; entry = entry->next) {
        if (entry->file->kind == FILE_LINK)
            target = entry->file->link_target;
        else if (found)
            VEC_PUSH(&found->files, entry->file);
    }
    if (found && !first && text_starts_with(path, ALTERNATIVES_DIRECTORY))
        found->met_alternatives = true;
    return target;
}

/*
 * Walks `path` from the directory in `walked`, part by part. At a link it stops, and returns the
 * link's target with the rest of the path added. At the end it returns NULL.
 */
static char *walk(const struct paths *paths, struct buf *walked, const char *path,
                  struct path_result *found)
{
    if (*path == '/')
        buf_truncate(walked, 0);
    while (*(path = text_skip(path, "/")) && walked->length < PATH_MAX) {
        const char *part = path;
        size_t length = strcspn(part, "/");
        bool is_dots = length <= 2 && strspn(part, ".") == length;

        path += length;
        if (is_dots) {
            if (length == 2)
                drop_last_part(walked);
            continue;
        }
        buf_putc(walked, '/');
        buf_append(walked, part, length);

        bool is_last_part = !*path;
        const char *target = visit(paths, buf_text(walked), is_last_part ? found : NULL);
        if (target) {
            drop_last_part(walked);
            return xasprintf("%s%s", target, path);
        }
    }
    return NULL;
}

static void follow(const struct paths *paths, const char *path, struct path_result *found)
{
    AUTO_BUF walked = {0};
    char *rest = xstrdup(path);

    for (int links = 0; rest && links <= MAX_LINKS; links++) {
        char *next = walk(paths, &walked, rest, found);

        free(rest);
        rest = next;
    }
    found->met_loop |= rest != NULL;
    free(rest);
}

static bool has_host_file(const struct paths *paths, const char *real_path)
{
    for (const struct path_entry *entry = paths_entry(paths, real_path); entry; entry = entry->next)
        if (entry->file->on_host && !strcmp(entry->file->path, real_path))
            return true;
    return false;
}

void paths_resolve(const struct paths *paths, const char *path, struct path_result *found)
{
    size_t earlier_count = found->files.count;

    if (*path == '/')
        follow(paths, path, found);
    if (found->files.count > earlier_count)
        return;

    /* A link on this machine counts only if it leads to a file that was itself given as input. */
    AUTO_FREE char *real_path = realpath(path, NULL);
    if (real_path && has_host_file(paths, real_path))
        follow(paths, real_path, found);
}

static bool matches(const char *pattern, const char *path)
{
    return path && fnmatch(pattern, path, FNM_PATHNAME) == 0;
}

void paths_resolve_glob(const struct paths *paths, const char *pattern, struct path_result *found)
{
    VEC_EACH (entry, &paths->entries) {
        AUTO_FREE char *other = other_spelling((*entry)->path);

        if (matches(pattern, (*entry)->path) || matches(pattern, other))
            follow(paths, (*entry)->path, found);
    }
}

void paths_resolve_name(const struct paths *paths, const char *pattern, struct path_result *found)
{
    VEC_EACH (entry, &paths->entries)
        if (fnmatch(pattern, basename((*entry)->path), 0) == 0 ||
            fnmatch(pattern, basename((*entry)->file->location.file), 0) == 0)
            follow(paths, (*entry)->path, found);
}
