/* A set is the inputs of one check, taken as packages that are installed together. */
#pragma once

#include "findings/findings.h"
#include "scan/toolchain.h"
#include "verify/copies.h"
#include "verify/uses.h"

/* Something other than a tapset which shows that the build was meant to have one. */
struct tapset_sign {
    enum file_kind kind;
    struct location location;
    const char *path;
};

/* Set the first three members, and zero the rest. */
struct set {
    struct findings *findings;   /* gets an error for each input that cannot be read */
    bool thorough;               /* see struct scanner; if false, only files of code are kept */
    const string_list *excluded; /* globs for files to leave out, readable or not; or NULL */

    bool reads_debug_info; /* optional; see struct scanner */

    VEC(struct set_file *) files;
    VEC(struct tapset_sign) tapset_signs;
    size_t code_count; /* ELF files and static archives, with probes or not */
    size_t debug_count;
    bool has_excluded_script;

    /* set_index() fills these in. */
    struct use_index probes; /* by full name */
    struct copies copies;
    struct map named_providers;

    struct map host_paths;
    struct map code_by_path;
    struct progress progress;
    struct arena arena;
};

#define AUTO_SET __attribute__((cleanup(set_free))) struct set

void set_add_path(struct set *set, const char *path);
void set_add_root(struct set *set, const char *directory);
/* Takes over the file's binaries and script. A file of this machine is added only once. */
struct set_file *set_add_file(struct set *set, struct scanned_file *scanned);
bool set_excludes(const struct set *set, const struct location *location);
/* Puts a file of code in the ring of its twins. */
void set_join_twins(struct set *set, struct set_file *file);

/*
 * Indexes the sites that count; call it after the last file is added. `against` has the probes of
 * provider files and `in_notes` those that the binaries declare. A site that either of them
 * declares is indexed under the declared spelling of its name. Both may be empty.
 */
void set_index(struct set *set, const struct model *against, const struct model *in_notes);
/* Whether `against` has a probe of this provider. */
bool set_names_provider(const struct set *set, const char *provider);
/* A toolchain probe counts only in its own library, or if `against` names its provider. */
bool set_counts_site(const struct set *set, const struct binary *binary, const struct site *site);
void set_free(struct set *set);
