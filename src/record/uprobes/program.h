/* Writes the BPF programs that sample a process. A uprobe's cookie is its site's number. */
#pragma once

#include <linux/bpf.h>

#include "record/process/object.h"

enum {
    SHORT_STRING_SLOT = 256,
    LONG_STRING_SLOT = CAPTURE_MAX_STRING + 8,
};

/* Followed by a word for each operand, and then by a slot for each string. */
struct sample {
    uint64_t time;
    uint32_t site;
    uint32_t tid;
    uint32_t faults; /* a bit for each operand or string that could not be read */
    uint32_t slot_size;
    uint64_t operands[];
};

/* How much was not recorded. */
struct misses {
    uint64_t hits;
    uint64_t children;
};

struct pid_namespace {
    uint64_t device;
    uint64_t inode;
};

struct program_links {
    int ring;
    int misses;                     /* an array of one struct misses */
    struct pid_namespace namespace; /* ours */
};

typedef VEC(struct bpf_insn) program;

void program_write(program *out, struct target *const *targets, size_t count,
                   const struct program_links *links);
/* Writes a program for the tracepoint task_newtask. `pid` is the process's id in `namespace`. */
void program_count_children(program *out, const struct pid_namespace *namespace, pid_t pid,
                            const struct program_links *links);
