/*
 * Reports each file that a member maps as code: a program, its loader and its libraries.
 *
 * One kprobe sees them all, on security_mmap_file(), which the kernel calls just before it maps a
 * file. That program loads on Linux 5.10. A kernel without kprobes gets the tracepoints of exec and
 * of system calls instead, which need Linux 5.17 and slow every call on the machine a little.
 *
 * perf reports mappings too, but either those of the whole machine, or with an event for each
 * thread on each CPU, which a set-user-ID program sheds.
 */
#pragma once

#include "members.h"
#include "syscall-events.h"

enum {
    PROT_EXEC = 0x4,
    MAP_SHARED = 0x1,
    MAP_ANONYMOUS = 0x20,
    X86_MMAP = 9,
    ARM64_MMAP = 222,
    MMAP2 = 192, /* in the 32-bit programs of both */
    S_IFMT = 0170000,
    S_IFREG = 0100000,
    MAX_PATH_STEPS = 64,
};

/* One program may preempt the other, so each has its own place in load_space. */
enum load_source {
    FROM_MMAP,
    FROM_EXEC,
    LOAD_SOURCES,
};

/* The recorder sets the size. */
struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 1 << 16);
} loads SEC(".maps");

/* A report's size is known only once its path has been read. */
struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, LOAD_SOURCES);
    __type(key, uint32_t);
    __type(value, struct load);
} load_space SEC(".maps");

/* The verifier forgets what it knew of a size that is read again, and so has fewer paths to try. */
static __always_inline uint64_t names_size(const struct load *load)
{
    return READ_ONCE(load->names_size) % RECORD_PATH_SIZE;
}

static __always_inline void add_name(struct load *load, const struct dentry *dentry)
{
    const char *name = BPF_CORE_READ(dentry, d_name.name);

    load->names_size +=
        bpf_probe_read_kernel_str(load->names + names_size(load), LOAD_NAME_SIZE, name);
}

/* The kernel does not lend bpf_d_path() to these programs. */
static __always_inline void add_names(struct load *load, const struct file *file)
{
    const struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);
    const char *inner = (const char *)BPF_CORE_READ(file, f_path.mnt);
    const struct mount *mount = (const void *)(inner - bpf_core_field_offset(struct mount, mnt));

    load->names_size = 0;
#pragma nounroll
    for (int i = 0; i < MAX_PATH_STEPS; i++) {
        if ((uint64_t)dentry == state.root && (uint64_t)&mount->mnt == state.root_mount)
            return;
        if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
            const struct mount *outer = BPF_CORE_READ(mount, mnt_parent);

            if (outer == mount)
                return;
            dentry = BPF_CORE_READ(mount, mnt_mountpoint);
            mount = outer;
            continue;
        }
        add_name(load, dentry);

        /* A file that is in no directory, such as a memfd, is its own parent. */
        const struct dentry *parent = BPF_CORE_READ(dentry, d_parent);
        if (parent == dentry)
            return;
        dentry = parent;
    }
}

static __always_inline void report_load(const struct file *file, enum load_source source)
{
    const struct task_struct *task = (const void *)bpf_get_current_task();
    const struct member *member = member_at((uint64_t)task);
    const struct inode *inode = BPF_CORE_READ(file, f_inode);
    struct load *load = bpf_map_lookup_elem(&load_space, &(uint32_t){source});

    if (!member || !load || (BPF_CORE_READ(inode, i_mode) & S_IFMT) != S_IFREG)
        return;
    load->inode = BPF_CORE_READ(inode, i_ino);
    load->size = BPF_CORE_READ(inode, i_size);
    load->device = BPF_CORE_READ(inode, i_sb, s_dev);
    load->pid = member->pid;
    load->is_program = inode == BPF_CORE_READ(task, mm, exe_file, f_inode);
    add_names(load, file);

    uint64_t size = __builtin_offsetof(struct load, names) + names_size(load);
    if (bpf_ringbuf_output(&loads, load, size, 0))
        __sync_fetch_and_add(&state.lost_loads, 1);
}

static __always_inline bool member_maps_code(uint64_t protection, uint64_t flags)
{
    bool is_private_code = protection & PROT_EXEC && !(flags & (MAP_SHARED | MAP_ANONYMOUS));

    return is_private_code && member_at(bpf_get_current_task());
}

/* A function gets its first three arguments in the same registers as a system call. */
SEC("kprobe") int load_by_kprobe(const void *registers)
{
    if (member_maps_code(call_argument(registers, 0, 2), call_argument(registers, 0, 3)))
        report_load((const void *)call_argument(registers, 0, 1), FROM_MMAP);
    return 0;
}

static __always_inline const struct file *file_of_descriptor(uint32_t descriptor)
{
    const struct fdtable *table = current()->files->fdt;
    const struct file *file = NULL;

    if (descriptor < table->max_fds)
        bpf_probe_read_kernel(&file, sizeof(void *), BPF_CORE_READ(table, fd) + descriptor);
    return file;
}

SEC("tp_btf/sys_enter") int load_by_call(const struct arguments *arguments)
{
    const void *registers = ARGUMENT(const void *, 0);
    uint32_t call = call_of(ARGUMENT(uint32_t, 1));

    if (call != (is_x86() ? X86_MMAP : ARM64_MMAP) && call != (MMAP2 | CALL_32_BIT))
        return 0;
    if (member_maps_code(call_argument(registers, call, 3), call_argument(registers, call, 4)))
        report_load(file_of_descriptor(call_argument(registers, call, 5)), FROM_MMAP);
    return 0;
}

static long take_file(struct task_struct *task, const struct vm_area_struct *mapping,
                      const struct file **file)
{
    (void)task;
    *file = BPF_CORE_READ(mapping, vm_file);
    return 0;
}

/* The kernel has mapped the program and its loader, and the thread is about to start the loader. */
PROGRAM(load_by_exec)
{
    struct task_struct *task = current();
    const void *registers = (const void *)bpf_task_pt_regs(task);
    const struct file *loader = NULL;

    if (!member_at(ARGUMENT(uint64_t, 0)))
        return 0;
    report_load(BPF_CORE_READ(task, mm, exe_file), FROM_EXEC);
    if (bpf_find_vma(task, is_x86() ? X86_REGISTER(ip) : ARM64_REGISTER(pc), take_file, &loader, 0))
        __sync_fetch_and_add(&state.lost_loads, 1);
    report_load(loader, FROM_EXEC);
    return 0;
}
