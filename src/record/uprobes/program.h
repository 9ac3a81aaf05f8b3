/* Writes the BPF programs that turn a uprobe's hits into samples. */
#pragma once

#include <linux/bpf.h>

#include "record/kernel/bpf/records.h"
#include "record/process/object.h"

enum {
    SHORT_STRING_SLOT = 256,
    LONG_STRING_SLOT = CAPTURE_MAX_STRING + 8,
};

/* The descriptors of the maps that kernel/programs.h keeps. */
struct program_maps {
    int members;
    int samples;
    int state;
};

typedef struct {
    VEC(struct bpf_insn) code;
    bool may_sleep; /* to wait for a page; otherwise it can read only those that are present */
} program;

/* With several targets, a uprobe's cookie must be its site's number. */
void program_write(program *out, struct target *const *targets, size_t count,
                   const struct program_maps *maps);
