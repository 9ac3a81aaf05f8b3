/* `sdtkit init`: adds probes to the autotools project in the current directory. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum spec_choice {
    SPEC_EDIT,   /* edit the project's spec files, if it has any */
    SPEC_CREATE, /* the same, but write one if it has none */
    SPEC_SKIP,
};

struct adopt_options {
    string_list targets;
    const char *provider;  /* an identifier, or NULL */
    string_list gen_flags; /* -C, -IDIR and -DNAME, for reading a provider file that exists */
    enum spec_choice spec;
    bool dry_run;
};

/* A zeroed outcome is empty. */
struct adopt_outcome {
    struct buf report; /* what changed and what to do next; for a dry run, the diff */
    struct buf advice; /* notes; after a failure, what follows the error */
};

/* Changes nothing if it fails. */
bool adopt(const struct adopt_options *options, struct adopt_outcome *outcome, struct error *error);
