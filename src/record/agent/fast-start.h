/* Tells agents which files they need not ask about. See runtime/fast-start-table.h. */
#pragma once

#include "record/patch/patch.h"
#include "record/agent/shared.h"

struct fast_start {
    size_t file_count;
    size_t hook_set_count;
    bool follows_leaves;
};

/* Adds the instance's file to the table, if nothing in it needs the recorder any more. */
void fast_start_offer(struct fast_start *fast_start, const struct shared *shared,
                      const struct instance *instance, int memory);
/* From now on, agents report every exec. See process/leaf.h. */
void fast_start_follow_leaves(struct fast_start *fast_start, const struct shared *shared);
