/* Writes the BPF program that samples a file's sites. A uprobe's cookie is its site's number. */
#pragma once

#include <linux/bpf.h>

#include "record/object.h"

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

struct program_links {
    int ring;
    int losses; /* an array of one counter */
    /* Of our PID namespace. */
    uint64_t device;
    uint64_t inode;
};

typedef VEC(struct bpf_insn) program;

void program_write(program *out, struct target *const *targets, size_t count,
                   const struct program_links *links);
