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
    void **slot = map_slot(&paths->by_path, path, strlen(path));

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
    return map_get(&paths->by_path, path, strlen(path));
}

void paths_free(struct paths *paths)
{
    VEC_FREE(&paths->entries);
    map_free(&paths->by_path);
    arena_free(&paths->arena);
}

/* /bin, /sbin and /lib* are links into /usr, which no package of the set needs to ship. */
static char *merged_usr_twin(const char *path)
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
    AUTO_FREE char *twin = entry ? NULL : merged_usr_twin(path);

    return twin ? paths_entry(paths, twin) : entry;
}

static void drop_last_part(struct buf *path)
{
    const char *slash = strrchr(buf_text(path), '/');

    buf_truncate(path, slash ? (size_t)(slash - path->data) : 0);
}

/* Walks `path` from `walked`. At a link it returns what remains to be walked; else NULL. */
static char *walk(const struct paths *paths, struct buf *walked, const char *path, file_list *found)
{
    if (*path == '/')
        buf_truncate(walked, 0);
    while (*(path += strspn(path, "/")) && walked->length < PATH_MAX) {
        const char *part = path, *target = NULL;
        size_t length = strcspn(part, "/");

        path += length;
        if (length <= 2 && strspn(part, ".") == length) {
            if (length == 2)
                drop_last_part(walked);
            continue;
        }
        buf_putc(walked, '/');
        buf_append(walked, part, length);
        for (const struct path_entry *entry = find_either(paths, buf_text(walked)); entry;
             entry = entry->next) {
            if (entry->file->kind == FILE_LINK)
                target = entry->file->link_target;
            else if (!*path)
                VEC_PUSH(found, entry->file);
        }
        if (target) {
            drop_last_part(walked);
            return xasprintf("%s%s", target, path);
        }
    }
    return NULL;
}

static bool follow(const struct paths *paths, const char *path, file_list *found)
{
    AUTO_BUF walked = {0};
    char *rest = xstrdup(path);

    for (int links = 0; rest && links <= MAX_LINKS; links++) {
        char *next = walk(paths, &walked, rest, found);

        free(rest);
        rest = next;
    }

    bool ended = !rest;
    free(rest);
    return ended;
}

/* This machine's links count only where they lead to one of its own files that the set has. */
bool paths_resolve(const struct paths *paths, const char *path, file_list *found)
{
    size_t before = found->count;
    bool ended = *path != '/' || follow(paths, path, found);

    if (found->count > before)
        return ended;

    AUTO_FREE char *real = realpath(path, NULL);
    for (const struct path_entry *entry = real ? paths_entry(paths, real) : NULL; entry;
         entry = entry->next)
        if (entry->file->on_host && !strcmp(entry->file->path, real))
            return follow(paths, real, found);
    return ended;
}

static bool matches(const char *pattern, const char *path)
{
    return path && fnmatch(pattern, path, FNM_PATHNAME) == 0;
}

bool paths_resolve_glob(const struct paths *paths, const char *pattern, file_list *found)
{
    bool ended = true;

    VEC_EACH (entry, &paths->entries) {
        AUTO_FREE char *twin = merged_usr_twin((*entry)->path);

        if (matches(pattern, (*entry)->path) || matches(pattern, twin))
            ended &= follow(paths, (*entry)->path, found);
    }
    return ended;
}

bool paths_resolve_name(const struct paths *paths, const char *pattern, file_list *found)
{
    bool ended = true;

    VEC_EACH (entry, &paths->entries)
        if (fnmatch(pattern, basename((*entry)->path), 0) == 0 ||
            fnmatch(pattern, basename((*entry)->file->location.file), 0) == 0)
            ended &= follow(paths, (*entry)->path, found);
    return ended;
}
