/* The table of all files that traced processes have loaded. Each file is read once. */
#pragma once

#include "record/declarations/shipped.h"
#include "record/process/object.h"
#include "record/process/proc.h"

/* Set the first members, and zero the rest. */
struct objects {
    const struct model *declared; /* from provider files, which take precedence over notes */
    /* A running program's libsdtkit sleds are idle, so each needs a breakpoint, never a jump. */
    bool arms_sleds;
    /* Called by objects_announce(), once for each site. */
    void (*found)(void *context, struct target *target);
    void *context;

    VEC(struct object *) list;
    VEC(struct target *) targets; /* indexed by plan.site */
    size_t announced_count;
    struct map by_identity;
    struct shipped shipped;
    struct arena arena;
};

static inline bool mapping_may_have_probes(const struct mapping *mapping)
{
    return mapping->is_code && !mapping->is_shared && mapping->inode;
}

/* Returns NULL if the mapping is not of an ELF file. */
struct object *objects_find(struct objects *objects, pid_t pid, const struct maps *maps,
                            const struct mapping *mapping);
/* For a file that was opened with O_PATH, and is called `path`. Returns NULL if it is not ELF. */
struct object *objects_find_open(struct objects *objects, const char *path, int file);
/* For a file that was loaded and is gone. `failure` is not copied. */
void objects_add_missing(struct objects *objects, const char *path, const char *failure);
/* For a file that another recorder saw. The object has a failure if the file has changed since. */
struct object *objects_find_named(struct objects *objects, const char *path,
                                  struct file_identity identity);
/* Calls `found` for each site that has been added since the last call. */
void objects_announce(struct objects *objects);
/* Opens the file behind a mapping, even if it has been deleted. Returns -1 on failure. */
int mapping_open(pid_t pid, const struct mapping *mapping);
/* Takes an address as linked. Returns 0 if it is not in the file. */
uint64_t object_file_offset(const struct object *object, uint64_t address);
void objects_free(struct objects *objects);
