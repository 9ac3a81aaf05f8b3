/* Edits to a project's files, held in memory until all of them are known. */
#pragma once

#include "adopt/document.h"
#include "base/map.h"

/* A zeroed set with an arena is empty. */
struct changes {
    struct arena *arena;
    VEC(struct document *) documents;
    struct map by_path;
};

/* Reads the file on first use. Returns NULL on an error; a missing file is none. */
struct document *changes_open(struct changes *changes, const char *path, struct error *error);

/* Sorts the files. Fails if a changed one is reached through a link that leaves the project. */
bool changes_finish(struct changes *changes, struct error *error);
/* Appends a unified diff for `patch -p1`. */
bool changes_diff(const struct changes *changes, struct buf *diff, struct error *error);
/* Writes every changed file, or leaves the project as it was. */
bool changes_commit(const struct changes *changes, struct error *error);
void changes_free(struct changes *changes);
