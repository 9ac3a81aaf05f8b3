/* Finds the binaries that the path in a probe point stands for, as stap would once installed. */
#pragma once

#include "verify/paths.h"
#include "verify/point-state.h"

/* Globs and aliases can multiply the work without end, so all of it is counted. */
struct work_limit {
    uint64_t steps;
};

/* Counts the steps, and returns false once the limit is passed. */
bool work_spend(struct work_limit *limit, size_t steps);
bool work_is_over_limit(const struct work_limit *limit);

struct target {
    enum point_state state;        /* POINT_LIVE, or why there is no binary */
    const struct set_file **files; /* sorted by their numbers */
    size_t count;
};

/* Set the first three members, and zero the rest. */
struct targets {
    const struct set *set;
    const struct paths *paths;
    struct work_limit *limit;

    struct map known; /* earlier results */
    struct arena arena;
};

/* `path` is the parameter of process(), or of library() if `is_library`. */
const struct target *targets_find(struct targets *targets, const char *path, bool is_library);
bool target_has_file(const struct target *target, const struct set_file *file);
void targets_free(struct targets *targets);

bool is_glob(const char *text);
