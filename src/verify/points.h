/* Resolves the probe points of tapsets against a set, as stap would once the set is installed. */
#pragma once

#include "verify/tapset.h"
#include "verify/targets.h"

struct resolution {
    enum point_state state;
    struct point point; /* with the aliases that it goes through filled in */
    const char *path;   /* the process or library that the state is about, or NULL */
    /* The sites that match. The list lasts until the next point is resolved. */
    struct {
        const struct use *const *items;
        size_t count;
    } matches;
    const struct use *fewest_arguments; /* one of the matches, or NULL */
};

struct resolver {
    struct work_limit limit;
    struct targets targets;
    struct use_index marks; /* by name, without the provider */
    struct map aliases;
    string_list alias_names;
    VEC(const struct use *) matches;
    struct arena arena;
};

/* Takes a zeroed resolver, which must not move afterwards. */
void resolver_start(struct resolver *resolver, const struct set *set, const struct paths *paths);
/* The probe must outlive the resolver. */
void resolver_add_aliases(struct resolver *resolver, const struct tapset_probe *probe);
struct resolution resolver_resolve(struct resolver *resolver, const struct point *point);
/* If so, the results since then mean nothing. */
bool resolver_is_over_limit(const struct resolver *resolver);
void resolver_free(struct resolver *resolver);
