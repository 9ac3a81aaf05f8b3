/*
 * What an address space holds of ours. A layout never changes: loading a library makes a new one.
 * So a process that forks unseen simply shares its parent's.
 */
#pragma once

#include "record/patch/patch.h"

struct layout {
    uint32_t number;
    pid_t made_for;
    bool is_kept;    /* in the sweep that is under way */
    bool was_missed; /* by the sweep before */
    VEC(struct instance *) instances;
    region_list regions;
    uint64_t loader_state;
    bool has_jump_sites;
    bool has_traps;
    bool has_trap_sites; /* and not only a breakpoint in its loader */
    bool checks_leaks;
    bool misses_loads; /* a stripped static program has a loader that cannot be found */
};

/* A plan for what a process has newly loaded. It is kept while an agent maps regions for it. */
struct proposal {
    struct maps maps;
    struct space space;
    VEC(struct instance *) instances;
    const struct layout *asking; /* what the agent will name when it comes back, or NULL */
    size_t asked_count;
};

/* Number 0 is the empty layout. */
struct layouts {
    VEC(struct layout *) list; /* by number */
    VEC(struct instance *) instances;
    struct proposal proposal; /* the latest */
    uint32_t next_number;
    size_t growth; /* roughly, in bytes since layouts_drop_unkept() */
};

/* Returns the empty layout for a number that is not known. */
const struct layout *layouts_get(struct layouts *layouts, uint32_t number);
/* Says that a process has the layout, if there is one of that number. */
void layouts_keep(struct layouts *layouts, uint32_t number);
/* Frees the layouts that have not been kept lately, and the instances that only they had. */
void layouts_drop_unkept(struct layouts *layouts);
void layouts_free(struct layouts *layouts);

/* Returns NULL if there is none. */
const struct patch *layout_patch_at(const struct layout *layout, uint64_t address,
                                    const struct instance **instance);

#define DISCARDED_REASON "it discarded or replaced code that had been patched"

/* Returns the first page in the range that has a patch, or `end`. */
uint64_t layout_first_patched(const struct layout *layout, int memory, uint64_t start,
                              uint64_t end);
/* Whether the program has replaced a page that had breakpoints, as MADV_DONTNEED does. */
bool layout_has_lost_traps(const struct layout *layout, int memory);

struct session;

struct update {
    pid_t tid;
    pid_t pid;
    const struct layout *layout; /* in and out */
    /* From an agent, or NULL. If it is left with regions, nothing has been armed yet. */
    struct load_request *request;
    bool is_start; /* only the program and its loader are there */
};

/* Arms whatever the process has loaded since the layout was made. */
void layout_update(struct session *session, struct update *update);
/* For a process that is ending: it is an escape if it has loaded probes unnoticed. */
void layout_name_missed(struct session *session, pid_t pid, const struct layout *layout);
