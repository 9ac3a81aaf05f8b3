/* An object in one address space, and the changes that we make to its code. */
#pragma once

#include "record/patch/jump.h"

/* One address, with all the probes that are there. */
struct patch {
    uint64_t address;
    struct target *const *targets; /* none for a hook */
    size_t target_count;
    const struct code *original;
    enum way way;
    struct rewrite rewrite;
    uint64_t wanted; /* a bit for each target that it was armed for */
    bool is_pinned;  /* another patch borrows its bytes, so it cannot be disarmed */
};

/* It does not change once it is in an address space, since a fork shares it. */
struct instance {
    struct object *object; /* NULL for code that is not ELF */
    uint64_t inode;
    uint64_t start, end;
    uint64_t bias;
    VEC(struct patch) patches; /* hooks, and then sites from the highest address down */
    size_t hook_count;
    region_list stubs;
    bool reports_loads; /* these two say that the agent will be called */
    bool reports_execs;
};

/* What the planning needs to know of the process. */
struct patching {
    struct stub_space *space;
    const struct maps *maps;
    int memory;
    uint64_t agent; /* or 0, and then every patch is a trap */
    bool has_rings;
};

/* Decides on a patch for each hook and wanted site. The process is not changed. */
void instance_plan(struct instance *instance, const struct patching *patching);
bool instance_has_traps(const struct instance *instance, size_t first_patch);
/* Writes the patches and raises their semaphores. `trap_failure` says why there can be no traps. */
void instance_arm(struct instance *instance, int memory, const char *trap_failure);
void instance_free(struct instance *instance);

/* Returns NULL if there is none. */
const struct patch *instance_patch_at(const struct instance *instance, uint64_t address);
bool patch_arms(const struct patch *patch, size_t target);
/* Safe while threads run, and to do twice. The agent lowers the semaphores of jumps itself. */
void patch_disarm(const struct patch *patch, const struct instance *instance, int memory);
