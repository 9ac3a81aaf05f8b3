/*
 * Decides which probes `record` takes: by --probes and --skip, and by the quirks of well-known
 * programs. Afterwards it tells the user what follows from that choice.
 */
#pragma once

#include "findings/findings.h"
#include "record/process/objects.h"

/* Each list has patterns for provider:probe. */
struct choice {
    const string_list *probes; /* none means all */
    const string_list *skipped;
};

/* Returns whether to record the site. It may also cut the site's plan down. */
bool choice_takes(const struct choice *choice, struct target *target);
/* Adds findings on patterns that matched nothing, on quirks, and on probes with no declaration. */
void choice_report(const struct choice *choice, const struct objects *objects,
                   struct findings *findings);
