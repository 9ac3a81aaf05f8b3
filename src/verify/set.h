/* The inputs of one check, taken as packages that are installed together. */
#pragma once

#include "findings/findings.h"
#include "scan/scan.h"

struct set_file {
    enum file_kind kind;
    struct location location;
    const char *path;        /* absolute, once installed */
    const char *staged_path; /* another path that it may have, or NULL */
    const char *link_target;
    const struct arch *arch; /* of its code, or NULL */
    bool on_host;
    bool is_argument;
    VEC(struct binary *) binaries;
    struct buf script;
    bool script_is_too_large;
    /* An object beside linked files, or a static library beside its shared one. Its sites are
     * checked, but cannot make up for what the linked file has lost. */
    bool is_superseded;
    /* A ring of the code files that inputs ship at this path, or NULL if this is the only one. */
    struct set_file *twin;
};

struct use {
    const struct set_file *file;
    const struct binary *binary;
    const struct site *site;
};

/* Sites under one name. Those of a file are together, and within them those of a binary. */
struct use_list {
    const char *name;
    VEC(struct use) uses;
};

struct use_index {
    VEC(struct use_list *) lists; /* in the order of first use */
    struct map by_name;
};

/* Set the first members, and zero the rest. */
struct set {
    struct findings *findings; /* gets the failures to read */
    bool thorough;
    const string_list *excluded; /* globs for files to leave out, readable or not; or NULL */

    VEC(struct set_file *) files;
    size_t code_count; /* ELF files and static archives, with probes or not */
    size_t debug_count;
    struct use_index probes; /* by full name; see set_index() */

    struct map host_paths;
    struct map code_by_path;
    struct map named_providers;
    struct progress progress;
    struct arena arena;
};

#define AUTO_SET __attribute__((cleanup(set_free))) struct set

void set_add_path(struct set *set, const char *path);
void set_add_root(struct set *set, const char *directory);
/* Takes the file's binaries and script. A file of this machine is added only once. */
struct set_file *set_add_file(struct set *set, struct scanned_file *scanned);
const char *shipped_path(const struct set_file *file);
/* Puts a file of code in the ring of those that have its path. */
void set_join_twins(struct set *set, struct set_file *file);

/*
 * Call this after the last addition. It leaves out toolchain probes, except in their own libraries
 * and for the providers that `named`, which may be NULL, declares.
 */
void set_index(struct set *set, const struct model *named);
bool set_names_provider(const struct set *set, const char *provider);
bool set_counts_site(const struct set *set, const struct binary *binary, const struct site *site);
void set_free(struct set *set);

/* `name` must outlive the index. */
void use_index_add(struct use_index *index, const char *name, struct use use);
/* Returns NULL if there is no use. */
const struct use_list *use_index_find(const struct use_index *index, const char *name);
void use_index_free(struct use_index *index);

/* Whether a tracer can attach there, and what it finds is shipped. */
bool use_is_live(const struct use *use);
#define SEVERAL_BUILDS_HINT "several inputs ship this path; if this one is old, leave it out"

/*
 * Two releases are easily globbed together, and a probe of the old one would hide its loss in the
 * new. So if each file with a live site has a twin without one, this returns such a twin; else
 * NULL. `arch` may be NULL for any. With `must_declare`, only twins whose notes require it count.
 */
const struct set_file *twin_without(const struct use_list *probe, const struct arch *arch,
                                    bool must_declare);
