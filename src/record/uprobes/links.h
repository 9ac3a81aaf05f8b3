/* Sets uprobes on a file's sites, and links to each the program that samples it. */
#pragma once

#include "record/uprobes/program.h"

/* Set `maps`, and zero the rest. */
struct links {
    struct program_maps maps;
    VEC(int) descriptors;
};

/*
 * The targets are of the one file. `pid` is the only process to probe, or 0 for all that map the
 * file. Sets either all the uprobes or none.
 */
bool links_add(struct links *links, int file, struct target *const *targets, size_t count,
               pid_t pid);
/* The kernel takes the uprobes out of every process, and lowers their semaphores again. */
void links_free(struct links *links);
