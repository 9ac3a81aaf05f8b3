/* Runs a command, and finds out which probes fire. */
#pragma once

#include "findings/findings.h"
#include "record/session/watch.h"

struct cover_options {
    const struct watch_options *watch;
    const string_list *allow_missing;
    bool lists_sites;
};

void cover(const struct cover_options *options, struct findings *findings);
