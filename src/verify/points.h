/* Resolves the probe points of tapsets against a set, as stap would once the set is installed. */
#pragma once

#include "verify/paths.h"
#include "verify/tapset.h"

/* From the best to the worst. */
enum point_state {
    POINT_LIVE,
    POINT_FOREIGN, /* not about a process, or through an alias that the set does not define */
    POINT_UNKNOWN_MACRO,
    POINT_NO_MARK,
    POINT_NO_PROVIDER,
    POINT_NOT_A_BINARY,
    POINT_LINK_LOOP,
    POINT_NO_PATH,
    POINT_VARIABLE,
};

struct resolution {
    enum point_state state;
    struct point point;       /* with the aliases that it goes through filled in */
    const char *path;         /* the process or library that the state is about, or NULL */
    const struct use *fewest; /* of the sites that match, one with the fewest arguments */
};

/* Set the first members, and zero the rest. */
struct resolver {
    const struct set *set;
    const struct paths *paths;

    bool is_exhausted; /* the limit on work was reached, and results mean nothing */
    uint64_t steps;
    struct use_index marks;
    struct map aliases;
    struct map targets;
    struct arena arena;
};

void resolver_start(struct resolver *resolver);
/* The probe must outlive the resolver. */
void resolver_add_aliases(struct resolver *resolver, const struct tapset_probe *probe);
struct resolution resolver_resolve(struct resolver *resolver, const struct point *point);
void resolver_free(struct resolver *resolver);
