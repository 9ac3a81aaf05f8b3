#include "record/uprobes/bpf.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int bpf(enum bpf_cmd command, void *attributes, size_t size)
{
    return (int)syscall(SYS_bpf, command, attributes, size);
}

static int create_map(enum bpf_map_type type, uint32_t key_size, uint32_t value_size,
                      uint32_t count)
{
    union bpf_attr map;

    memset(&map, 0, sizeof map);
    map.map_type = type;
    map.key_size = key_size;
    map.value_size = value_size;
    map.max_entries = count;
    return bpf(BPF_MAP_CREATE, &map, sizeof map);
}

int bpf_create_ring(uint32_t size)
{
    return create_map(BPF_MAP_TYPE_RINGBUF, 0, 0, size);
}

int bpf_create_cell(uint32_t size)
{
    return create_map(BPF_MAP_TYPE_ARRAY, sizeof(uint32_t), size, 1);
}

bool bpf_read_cell(int cell, void *value)
{
    uint32_t key = 0;
    union bpf_attr lookup;

    memset(&lookup, 0, sizeof lookup);
    lookup.map_fd = cell;
    lookup.key = (uintptr_t)&key;
    lookup.value = (uintptr_t)value;
    return bpf(BPF_MAP_LOOKUP_ELEM, &lookup, sizeof lookup) == 0;
}

int bpf_load(program *code, enum bpf_prog_type type)
{
    union bpf_attr load;

    memset(&load, 0, sizeof load);
    load.prog_type = type;
    if (type == BPF_PROG_TYPE_KPROBE) {
        load.expected_attach_type = UPROBE_MULTI;
        load.prog_flags = BPF_F_SLEEPABLE;
    }
    load.insns = (uintptr_t)code->items;
    load.insn_cnt = code->count;
    load.license = (uintptr_t) "Dual MIT/GPL";

    int fd = bpf(BPF_PROG_LOAD, &load, sizeof load);
    VEC_FREE(code);
    return fd;
}

int bpf_link_uprobes(struct link_attributes *link)
{
    return bpf(BPF_LINK_CREATE, link, sizeof *link);
}

int bpf_link_tracepoint(int loaded, const char *name)
{
    union bpf_attr link;

    memset(&link, 0, sizeof link);
    link.raw_tracepoint.name = (uintptr_t)name;
    link.raw_tracepoint.prog_fd = loaded;
    return bpf(BPF_RAW_TRACEPOINT_OPEN, &link, sizeof link);
}
