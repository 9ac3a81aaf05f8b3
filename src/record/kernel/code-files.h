/* Files that hold code: what a place in one is called, and how to get from there to its caller. */
#pragma once

#include <sys/types.h>

#include "base/map.h"
#include "base/vec.h"
#include "record/kernel/unwind.h"

struct code_file;

struct code_files {
    struct map by_identity;
    VEC(struct code_file *) all;
    struct arena arena;
    bool reads_frames;
    bool demangles; /* the names of C++ */
};

struct code_place {
    uint64_t offset;
    const char *name; /* "libc.so.6:write+0x14", or with no symbol "ls+0x5a3c" */
    struct frame_rule rule;
};

/* A file that has gone, or is no longer `inode`, has places without symbols. */
struct code_file *code_files_find(struct code_files *files, pid_t pid, const char *path,
                                  uint64_t inode);
/* `offset` is just after an instruction, as a return address is. */
const struct code_place *code_file_place(struct code_files *files, struct code_file *file,
                                         uint64_t offset);
/* The address, as linked, of an offset in the file's code or in the first page that has any. */
uint64_t code_file_address(const struct code_file *file, uint64_t offset);
/* The function or variable at an address as linked, or NULL. Sets the offset into it. */
const char *code_file_symbol(struct code_files *files, struct code_file *file, uint64_t address,
                             uint64_t *offset);
/* The string at an address as linked. Returns NULL unless it is in a read-only segment. */
const char *code_file_constant(struct code_files *files, struct code_file *file, uint64_t address);
void code_files_free(struct code_files *files);
