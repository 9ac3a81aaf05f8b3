/*
 * Notices a uprobe that was set on an instruction after it became our jump. The two cannot share
 * it, and the kernel tells neither side. Some kernels overwrite the jump, so that we miss the hits.
 * Others leave the uprobe out of that process, so that the other tracer misses them.
 */
#pragma once

#include "record/patch/address-space.h"

/*
 * Gives a failure to each wanted site whose jump is gone. `number_address` is where the process's
 * agent keeps the number of its address space.
 */
void other_tracers_find_lost_jumps(struct address_spaces *address_spaces, pid_t tid,
                                   uint64_t number_address);

/* Does that, and then marks each site whose jump keeps out a uprobe that is for all processes. */
void other_tracers_check(struct address_spaces *address_spaces, pid_t tid, uint64_t number_address,
                         const struct maps *maps);
