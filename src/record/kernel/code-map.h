/* Where a process has code, as of the record that is being read. A zeroed map is empty. */
#pragma once

#include "record/kernel/code-files.h"
#include "record/kernel/options.h"

struct code_range {
    uint64_t start, end, offset, inode;
    const char *path;
    struct code_file *file; /* NULL until it is needed */
    uint64_t agent_start;   /* the code from here to the end is the recorder's */
};

struct code_map {
    pid_t pid;
    VEC(struct code_range) ranges; /* by address */
    uint64_t next_look;            /* the earliest time to read /proc again */
};

/* What the maps of all processes share. Set the first members, and zero the rest. */
struct code_index {
    struct caller_options caller;
    int agent_segment; /* or -1 */

    struct code_files files;
    struct map paths;
    uint64_t now; /* the time of the record */
};

void code_map_add(struct code_index *code, struct code_map *map, struct code_range range);
void code_map_copy(struct code_map *to, const struct code_map *from);
void code_map_clear(struct code_map *map);
bool code_map_is_agent(struct code_index *code, struct code_map *map, uint64_t address);

struct caller {
    uint64_t address; /* 0 if no frame is the one that was asked for */
    const char *name; /* or NULL */
};

/* Finds the code that made a system call. `size` is that of the whole struct, or 0. */
struct caller code_map_caller(struct code_index *code, struct code_map *map, uint64_t address,
                              const struct record_stack *stack, size_t size);
/* Returns the string at an address if that is in a loaded file's read-only data, or NULL. */
const char *code_map_constant(struct code_index *code, struct code_map *map, uint64_t address);
void code_free(struct code_index *code);
