/* An instance is a file as one process has loaded it. A patch is one change to its code. */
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
    bool is_pinned;  /* another jump relies on its bytes, so it cannot be disarmed */
};

/* An instance never changes once it is armed, since a forked child shares its parent's. */
struct instance {
    struct object *object; /* NULL for code that is not ELF */
    uint64_t inode;
    uint64_t start, end;
    uint64_t bias;
    VEC(struct patch) patches; /* hooks, and then sites from the highest address down */
    size_t hook_count;
    region_list stubs;
    bool reports_loads;   /* its hooks call the agent at each dlopen */
    bool reports_execs;   /* and at each exec */
    bool misses_syscalls; /* it has a system call instruction that needs a hook and has none */
    bool hides_mappings;  /* a function that changes mappings could not be hooked */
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
/* Safe while threads run, and safe to repeat. For a jump, the agent lowers the semaphore itself. */
void patch_disarm(const struct patch *patch, const struct instance *instance, int memory);
