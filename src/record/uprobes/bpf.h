/*
 * The bpf() system call. Each function returns a descriptor, or -1 with errno, unless it says
 * otherwise.
 */
#pragma once

#include "record/uprobes/program.h"

enum {
    UPROBE_MULTI = 48, /* BPF_TRACE_UPROBE_MULTI, of Linux 6.6 */
};

/* Part of union bpf_attr that older headers lack. */
struct link_attributes {
    uint32_t program, target, type, flags;
    uint64_t path, offsets, semaphores, cookies;
    uint32_t count, uprobe_flags;
    int32_t pid;
    uint32_t unused;
};

int bpf_create_ring(uint32_t size);
/* An array of one value. */
int bpf_create_cell(uint32_t size);
/* Returns whether it could be read. */
bool bpf_read_cell(int cell, void *value);

/* For BPF_PROG_TYPE_KPROBE, the program is one for UPROBE_MULTI. This frees the code. */
int bpf_load(program *code, enum bpf_prog_type type);
int bpf_link_uprobes(struct link_attributes *link);
int bpf_link_tracepoint(int loaded, const char *name);
