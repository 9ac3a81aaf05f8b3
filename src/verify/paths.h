/* Finds the files of a set by their installed paths, following links only within the set. */
#pragma once

#include "verify/set.h"

/* Several packages may ship one path, as builds for two architectures do. */
struct path_entry {
    const char *path;
    const struct set_file *file;
    const struct path_entry *next;
};

struct paths {
    VEC(const struct path_entry *) entries;
    struct map by_path;
    struct arena arena;
};

typedef VEC(const struct set_file *) file_list;

void paths_index(struct paths *paths, const struct set *set);
const struct path_entry *paths_entry(const struct paths *paths, const char *path);
void paths_free(struct paths *paths);

/* These add files that are not links to `found`. Each returns false if it met a loop of links. */
bool paths_resolve(const struct paths *paths, const char *path, file_list *found);
bool paths_resolve_glob(const struct paths *paths, const char *pattern, file_list *found);
/* Finds files in any directory by a glob for their last part. */
bool paths_resolve_name(const struct paths *paths, const char *pattern, file_list *found);
