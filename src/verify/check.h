/* The state of one run of verify(), and the helpers that its checks share. checks.h lists those. */
#pragma once

#include "verify/options.h"
#include "verify/paths.h"
#include "verify/rules.h"

struct check {
    const struct verify_options *options;
    struct findings *findings;
    struct model against;  /* the probes of the provider files */
    struct model in_notes; /* points to the probes that the binaries declare */
    struct set set;
    struct paths paths;
    /* All inputs were read. If not, what seems absent may only be unread, and is not reported. */
    bool is_complete;
    struct arena arena;
};

/* Whether the probe is @optional, or --allow-missing names it. */
bool check_may_be_absent(const struct check *check, const char *full_name);
/* Returns the site's declaration from --against, or else from its binary's note, or else NULL. */
const struct probe *check_declaration(const struct check *check, const struct use *use);
/* "at probes.d:8" or "in the note of BINARY" */
const char *check_describe_declaration(struct check *check, const struct probe *probe);
/* The location for a fault of the set as a whole: its input if it has only one, or else NULL. */
const struct location *check_whole_set(struct check *check);

/* Adds a finding about a site. The message is put after the probe's name. */
PRINTF_LIKE(4)
struct finding *check_report(struct check *check, const struct rule *rule, const struct use *use,
                             const char *format, ...);
/* Records that a file could not be checked, because it is over a limit. */
void check_report_limit(struct check *check, const struct location *location, const char *message);
