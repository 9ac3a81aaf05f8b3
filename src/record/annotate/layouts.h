/*
 * Where each process has its files, as /proc last showed it. A process's events are read a while
 * after they happen, and by then it may have ended.
 */
#pragma once

#include "record/kernel/code-files.h"

struct layout;

/* Set `files.reads_frames` for layout_place(), and zero the rest. */
struct layouts {
    struct code_files files;
    VEC(struct layout *) all; /* by pid */
};

/* Reads /proc if the process is new to us. `tid` is any of its threads. */
struct layout *layouts_find(struct layouts *layouts, pid_t pid, pid_t tid);
/* Reads /proc in any case. The layout stays as it was if the process has gone. */
void layouts_reload(struct layouts *layouts, pid_t pid, pid_t tid);
/* Reads /proc again if layouts_tidy() has been called since the last time. */
void layout_refresh(struct layout *layout, pid_t tid);
/* Forgets the processes that had ended by the previous call. */
void layouts_tidy(struct layouts *layouts);
void layouts_free(struct layouts *layouts);

/* Returns NULL unless a function or a variable has the address. Sets the offset into it. */
const char *layout_symbol(struct layout *layout, uint64_t address, uint64_t *offset);
/* `address` is just after an instruction. Returns NULL if that is in no file. */
const struct code_place *layout_place(struct layout *layout, uint64_t address);
