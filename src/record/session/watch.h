/* The options that cover and record share. */
#pragma once

#include "provider/model.h"

struct watch_options {
    char *const *command;
    const char *user;   /* to run it as, or NULL */
    string_list probes; /* patterns; none means all */
    string_list against;
    struct load_options load;
    bool only_traps;
    bool diverts_output; /* the command's standard output goes to standard error */
};

bool watch_load_declarations(const struct watch_options *options, struct model *model,
                             struct error *error);
void watch_options_free(struct watch_options *options);
