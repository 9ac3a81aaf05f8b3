/*
 * The files, patches and stub pages that a process has. The struct never changes: loading a library
 * makes a new one. So the child of a fork that the recorder did not see shares its parent's.
 */
#pragma once

#include "record/patch/patch.h"

struct address_space {
    uint32_t number;
    pid_t made_for;
    bool is_for_agent; /* only then may a request name it */
    bool is_kept;      /* the current sweep found a process that uses it */
    bool was_missed;   /* the previous sweep found none */
    VEC(struct instance *) instances;
    region_list regions;
    uint64_t loader_state;
    uint64_t rseq_offset; /* the address of __rseq_offset, if hooks see all changes of mappings */
    bool has_jump_sites;
    bool has_traps;
    bool has_trap_sites; /* a probe has a breakpoint, not only the loader */
    bool checks_leaks;
    bool misses_loads; /* a stripped static program has a loader that cannot be found */
};

/* A plan for what a process has newly loaded. It is kept while an agent maps regions for it. */
struct proposal {
    struct maps maps;
    struct stub_space space;
    VEC(struct instance *) instances;
    const struct address_space *asking; /* the agent's next request names it; or NULL */
    size_t asked_count;
};

/* Number 0 is the empty address space. */
struct address_spaces {
    VEC(struct address_space *) list; /* by number */
    VEC(struct instance *) instances;
    struct proposal proposal; /* the latest */
    uint32_t next_number;
    size_t growth; /* rough bytes added since address_spaces_drop_unkept() */
};

/* Returns the empty address space for a number that no agent has been given. */
const struct address_space *address_spaces_get(struct address_spaces *address_spaces,
                                               uint32_t number);
/* Marks the address space as still in use. An unknown number is ignored. */
void address_spaces_keep(struct address_spaces *address_spaces, uint32_t number);
/* Frees each address space that two sweeps in a row left unmarked, and its unshared instances. */
void address_spaces_drop_unkept(struct address_spaces *address_spaces);
void address_spaces_free(struct address_spaces *address_spaces);

/* Finds the patch at an address, and its instance. Returns NULL if there is none. */
const struct patch *address_space_patch_at(const struct address_space *address_space,
                                           uint64_t address, const struct instance **instance);

/* Removes the site's patch from the thread's process, unless a probe there is still wanted. */
void address_space_disarm(const struct address_space *address_space, const struct target *target,
                          pid_t tid);

#define DISCARDED_REASON "it discarded or replaced code that had been patched"

/* Returns the first page in the range that has a patch, or `end`. */
uint64_t address_space_first_patched(const struct address_space *address_space, int memory,
                                     uint64_t start, uint64_t end);
/* Whether the program has replaced a page that had breakpoints, as MADV_DONTNEED does. */
bool address_space_has_lost_traps(const struct address_space *address_space, int memory);

/* Adds an empty address space, with a new number. */
struct address_space *address_spaces_add(struct address_spaces *address_spaces);
/* Whether the mapping belongs to a file that the address space already lists. */
bool address_space_has_mapping(const struct address_space *address_space,
                               const struct mapping *mapping);
bool instance_is_mapped(const struct instance *instance, const struct maps *maps);
/* Frees the plan, but keeps the memory of its maps for the next one. */
void proposal_withdraw(struct proposal *proposal);
