/* A probe's shape is what its sites have in common, as far as a script can tell. */
#pragma once

#include "findings/findings.h"
#include "verify/uses.h"

struct shape {
    const struct use *first; /* NULL if there is no live site */
    size_t fewest, most;     /* arguments at a site */
    /* For each argument, a bit for each combination of width and sign that some site has. */
    uint64_t forms[MAX_PROBE_ARGUMENTS];
    const struct probe *declaration; /* or NULL */
};

/* Only the live sites for `arch` count. It may be NULL for any processor. */
struct shape shape_of(struct uses uses, const struct arch *arch);
/* Adds a finding for each change in the arguments. Both shapes must have a site. */
void shapes_compare(const struct shape *old, const struct shape *new, struct findings *findings);
