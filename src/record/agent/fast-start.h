/* Tells agents which files they need not ask about. See runtime/fast-start-table.h. */
#pragma once

#include "record/patch/patch.h"
#include "record/agent/shared.h"

struct quiet {
    size_t file_count;
    size_t hook_set_count;
};

/* Adds the file, if nothing in it needs the recorder any more. */
void quiet_offer(struct quiet *quiet, const struct shared *shared, const struct instance *instance,
                 int memory);
