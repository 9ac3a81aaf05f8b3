/* Finds the files of a set by their installed paths, following links only within the set. */
#pragma once

#include "verify/set.h"

/* The files at one path. Several packages may ship it, as builds for two processors do. */
struct path_entry {
    const char *path;
    const struct set_file *file;
    const struct path_entry *next;
};

struct paths {
    VEC(const struct path_entry *) entries; /* one for each path */
    struct map by_path;
    struct arena arena;
};

/* What a search has found. A zeroed one is empty, and further searches add to it. */
struct path_result {
    file_list files; /* never links */
    bool met_loop;
    bool met_alternatives; /* a path led into /etc/alternatives, and the set has nothing there */
};

void paths_index(struct paths *paths, const struct set *set);
/* Follows no link. Returns NULL if the set has nothing at this path. */
const struct path_entry *paths_entry(const struct paths *paths, const char *path);
void paths_free(struct paths *paths);

void paths_resolve(const struct paths *paths, const char *path, struct path_result *found);
void paths_resolve_glob(const struct paths *paths, const char *pattern, struct path_result *found);
/* Finds files in any directory, by a glob for their names. */
void paths_resolve_name(const struct paths *paths, const char *pattern, struct path_result *found);
