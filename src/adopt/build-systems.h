/* The build systems that init knows, and the words that differ between them. */
#pragma once

#include <stdbool.h>

struct build_system {
    const char *name;     /* as --build-system takes it */
    const char *top_file; /* the file that marks the top of a project */
    const char *command;  /* the name of what takes the options, for messages */
    /* Matches a spec's line that runs it. The first group ends where options can go. */
    const char *command_pattern;
    const char *spec_flags;       /* tie our option to the spec's switch */
    const char *spec_requirement; /* what a new spec needs, besides compilers */
    const char *spec_build;       /* and its macros that build and install */
    const char *spec_install;
    const char *first_build; /* the commands that build with probes on */
};

extern const struct build_system build_system_autotools, build_system_meson, build_system_cmake;
/* Ends with NULL. */
extern const struct build_system *const build_systems[];

/* Returns NULL if there is none of this name. */
const struct build_system *build_system_named(const char *name);
/* Whether the current directory is the top of such a project. */
bool build_system_is_here(const struct build_system *system);
