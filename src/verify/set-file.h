/* One file of a set; see set.h. */
#pragma once

#include "scan/scanner.h"
#include "verify/names.h"

/* Why a file's sites are checked, but cannot make up for a probe that another file has lost. */
enum spare_kind {
    NOT_SPARE,
    SPARE_OBJECT,    /* an object beside linked files, or a static library beside its shared one */
    SPARE_TEST_COPY, /* in a directory of tests, and named like a file outside such directories */
};

struct set_file {
    size_t number; /* unique in its set */
    enum file_kind kind;
    struct location location;
    const char *path;        /* absolute, once installed */
    const char *staged_path; /* another path that it may have, or NULL */
    const char *link_target;
    const struct arch *arch; /* of its code, or NULL */
    bool on_host;
    bool is_argument;
    bool is_test;       /* within its input, it is below a directory such as tests/ */
    bool has_own_sites; /* sites other than those that the toolchain links in */
    enum spare_kind spare;
    VEC(struct binary *) binaries;
    struct buf script;
    bool script_is_too_large;
    /* Twins are files of code that different inputs ship at one path, as two releases do. They form
     * a ring through this pointer, which is NULL for a file without a twin. */
    struct set_file *twin;
};

typedef VEC(const struct set_file *) file_list;

static inline const char *shipped_path(const struct set_file *file)
{
    return file->staged_path ? file->staged_path : file->path;
}

/* Whether it is a program or a shared library that has anything to do with probes. */
static inline bool file_is_linked(const struct set_file *file)
{
    return file->binaries.count && !file->binaries.items[0]->is_object;
}

/* These use a map as a set of files. Adding returns false if the file was there already. */
static inline bool file_map_add(struct map *files, const struct set_file *file)
{
    return map_add_key(files, (const char *)&file->number, sizeof file->number);
}

static inline bool file_map_has(const struct map *files, const struct set_file *file)
{
    return map_get(files, (const char *)&file->number, sizeof file->number) != NULL;
}
