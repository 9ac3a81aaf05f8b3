/* What `sdtkit verify` is asked to check. sdtkit-verify(1) explains each option. */
#pragma once

#include "provider/model.h"

struct verify_options {
    string_list paths;
    string_list roots;
    string_list tapsets;
    string_list scripts;       /* for bpftrace */
    string_list against;       /* provider files */
    struct load_options load;  /* how to read them */
    const char *baseline;      /* or NULL */
    string_list allow_missing; /* globs for probes */
    string_list excluded;      /* globs for files */
    bool none;
};
