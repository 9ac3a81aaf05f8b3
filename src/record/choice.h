/*
 * Decides which probes `record` takes: by --probes, --skip and --stack, and by the quirks of
 * well-known programs. Afterwards it tells the user what follows from that choice.
 */
#pragma once

#include "findings/findings.h"
#include "record/process/objects.h"

/* Each list has patterns for provider:probe. */
struct choice {
    const string_list *probes; /* none means all */
    const string_list *skipped;
    const string_list *stacks;
};

enum site_use {
    SITE_IS_OFF,
    SITE_IS_RECORDED,
    SITE_IS_ONLY_ARMED, /* other probes need it to be on, but nobody wants its events */
};

extern const struct rule nothing_to_record;

/* Also changes the site's plan, if it is to have less or more than its arguments. */
enum site_use choice_make(const struct choice *choice, struct target *target);
/* Adds findings on patterns that matched nothing, on quirks, and on probes with no declaration. */
void choice_report(const struct choice *choice, const struct objects *objects,
                   struct findings *findings);
