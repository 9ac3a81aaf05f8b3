/* A project in the current directory: what it has, and what init means to do to it. */
#pragma once

#include "adopt/autoconf.h"
#include "adopt/automake.h"
#include "adopt/build-systems.h"

/* The pattern of the line that --system puts in configure.ac, by which later runs know of it. */
#define MARK_OF_INSTALLED_MACROS "^m4_ifndef\\(\\[SDTKIT_INIT\\]"

/* One call of SDTKIT_PROVIDER, or its like in Meson or CMake. */
struct wiring {
    const char *source; /* the provider file */
    const char *header;
    const char *flags; /* for `sdtkit gen`, as a shell would read them */
    struct words targets;

    const struct macro_call *call; /* NULL if init adds it */
    bool is_old;                   /* a Meson or CMake project has it already */
    size_t old_target_count;       /* the targets after these are init's */

    struct words providers; /* the names that the provider file declares */
    const char *example;    /* a call of its first probe, in C */
};

/* A zeroed project is empty. */
struct project {
    struct arena arena;
    struct changes changes;
    const struct build_system *system; /* NULL if the directory has only a spec file */
    struct trace trace;                /* empty unless it uses autotools */
    struct build build;
    const char *package; /* the name of its tarball */
    const char *version;
    bool has_cxx;
    /* As with --system: aclocal finds sdtkit's macros, and generated files are not committed. */
    bool uses_installed_macros;
    bool has_later_macros; /* a later sdtkit wired it, so its copies are left as they are */

    struct words files;         /* its headers, provider files and spec files */
    struct words foreign_files; /* the same, in packages that it bundles */
    VEC(struct wiring) wirings;

    struct words notes; /* for the user, if all goes well */
    struct buf by_hand; /* after a failure: the lines that a person should add */
};

/* Fills in `files` and `foreign_files`. */
void project_list_files(struct project *project);
/* Fills in `trace`, which any project that uses Autoconf has. */
bool project_read_autoconf(struct project *project, struct error *error);
/* Then fills in the package, the build and the wirings. Fails without Automake. */
bool project_read_automake(struct project *project, struct error *error);
void project_free(struct project *project);

PRINTF_LIKE(2) void project_note(struct project *project, const char *format, ...);
/* Records an edit that init cannot make for certain. `where` completes "In FILE, ...:". */
bool project_leave_to_user(struct project *project, const char *path, const char *where,
                           const char *lines);
