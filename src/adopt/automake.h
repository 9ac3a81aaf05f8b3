/* The programs and libraries that a project builds, and how its Makefile.am files tell of them. */
#pragma once

#include "adopt/changes.h"

#define C_SOURCE "\\.(c|cc|cpp|cxx|c\\+\\+|C|m|mm|[ly](|[ly]|pp|xx|\\+\\+))$"

/* In the order of preference, when no target is named. */
enum target_role {
    TARGET_INSTALLED,
    TARGET_UNINSTALLED, /* noinst_ */
    TARGET_AUXILIARY,   /* check_, or an EXTRA_ that nothing installs */
};

enum target_kind {
    TARGET_PROGRAM,
    TARGET_LIBTOOL,
    TARGET_SHARED, /* of Meson or CMake */
    TARGET_ARCHIVE,
};

struct makefile {
    const char *path;
    bool has_rules;     /* it or a fragment has @SDTKIT_RULES@ */
    bool globs_d_files; /* it has "*.d", meaning a compiler's lists of dependencies */
    bool replaces_defs; /* it sets DEFS without @DEFS@ */
};

struct target {
    const char *name;          /* as its Makefile.am has it */
    const char *path;          /* its Makefile's directory and its name: src/../tool */
    const char *handle;        /* its name in CMake, or its variable in Meson; else NULL */
    struct makefile *makefile; /* the Makefile.am, even if a fragment names the target */
    enum target_role role;
    enum target_kind kind;
    bool is_foreign;      /* all its sources are in other languages */
    struct words sources; /* those in C or C++ */
    struct words links;   /* the paths in its LDADD or LIBADD */
};

/* A zeroed build is empty. */
struct build {
    VEC(struct target *) targets;
    struct map targets_by_path;
    struct map headers; /* its keys: base names of the headers that variables and rules mention */
};

/*
 * Adds a Makefile.am and its fragments to the build. A variable has the values of all branches of
 * a conditional at once, since any of them may be built.
 */
bool build_read_makefile(struct build *build, struct changes *changes, const char *path,
                         const char *package, struct error *error);
/* Takes a target's path, or that of its file. Returns NULL if there is none. */
const struct target *build_find_target(const struct build *build, const char *path);
bool build_mentions_header(const struct build *build, const char *base_name);
void build_free(struct build *build);
