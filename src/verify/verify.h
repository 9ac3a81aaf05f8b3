/* Judges a set of files against declarations, tapsets and what tracers need. */
#pragma once

#include "findings/findings.h"
#include "provider/model.h"

struct verify_options {
    string_list paths;
    string_list roots;
    string_list tapsets;
    string_list against; /* provider files */
    struct load_options load;
    string_list allow_missing; /* globs */
    string_list excluded;      /* globs */
    bool none;
};

void verify(const struct verify_options *options, struct findings *findings);
void verify_options_free(struct verify_options *options);
