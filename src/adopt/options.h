/* What the user asks of `sdtkit init`. */
#pragma once

#include <stdbool.h>

#include "adopt/build-systems.h"
#include "base/vec.h"

enum spec_choice {
    SPEC_EDIT,   /* edit the project's spec files, if it has any */
    SPEC_CREATE, /* the same, but write one if it has none */
    SPEC_SKIP,
};

struct adopt_options {
    const struct build_system *build_system; /* NULL to take the first that the project has */
    const char *own_option; /* the name of the project's own option for probes, or NULL */
    string_list targets;
    const char *provider;  /* an identifier, or NULL */
    string_list gen_flags; /* -C, -IDIR and -DNAME, for reading a provider file that exists */
    enum spec_choice spec;
    bool is_system; /* use the installed macros, and copy nothing */
    bool dry_run;
};
