/*
 * Where each process has its files, as /proc last showed it. A process's events are read a while
 * after they happen, and by then it may have ended.
 */
#pragma once

#include "record/kernel/code-files.h"

enum {
    KEPT_LAYOUTS = 64,
};

struct layout;

/* Set `files.reads_frames` for layout_place(), and zero the rest. */
struct layouts {
    struct code_files files;
    VEC(struct layout *) all; /* by pid */
    /* Those of the latest loaders that have ended, since a daemon goes on with its parent's files.
     */
    struct layout *ended[KEPT_LAYOUTS];
    size_t ended_count;
};

/* Reads /proc if the process is new to us. `tid` is any of its threads. */
struct layout *layouts_find(struct layouts *layouts, pid_t pid, pid_t tid);
/* Reads /proc for a process that has loaded files, and now has an address space of that number. */
void layouts_reload(struct layouts *layouts, pid_t pid, pid_t tid, uint32_t address_space);
/* Gives a process that is new to us the layout of another with that address space, if there is one.
 */
void layouts_inherit(struct layouts *layouts, pid_t pid, uint32_t address_space);
/* Reads /proc again if layouts_tidy() has been called since the last time. */
void layout_refresh(struct layout *layout, pid_t tid);
/* Forgets the processes that had ended by the previous call. */
void layouts_tidy(struct layouts *layouts);
void layouts_free(struct layouts *layouts);

/* Returns NULL unless a function or a variable has the address. Sets the offset into it. */
const char *layout_symbol(struct layout *layout, uint64_t address, uint64_t *offset);
/* `address` is just after an instruction. Returns NULL if that is in no file. */
const struct code_place *layout_place(struct layout *layout, uint64_t address);
