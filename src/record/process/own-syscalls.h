/*
 * Finds the system call instructions that the agent must hook in a file that does not go through a
 * shared C library: a static program, one written in Go, or one that has an exec of its own.
 */
#pragma once

#include "record/process/object.h"
#include "scan/image.h"

enum {
    MAX_WATCHED_SYSCALLS = 8,
};

/* Whether the file's code seems to have a system call instruction of its own for exec. */
bool own_syscalls_include_exec(const struct image *image);
/* Fills in object->syscalls. Returns false if the file has one that cannot be hooked. */
bool own_syscalls_find(struct object *object, const struct image *image);
/* Whether it has one that may unmap or protect memory, outside the functions in object->hooks. */
bool own_syscalls_change_mappings(struct object *object, const struct image *image);
/* Lists the numbers of the calls that the agent must hear of, and returns how many there are. */
size_t own_syscalls_watched(const struct object *object, uint32_t numbers[MAX_WATCHED_SYSCALLS]);
