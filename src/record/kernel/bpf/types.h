/*
 * The few parts of the kernel's types that the programs read. libbpf finds each member by name in
 * the running kernel, so order and gaps do not matter. What follows "___" in a name is ignored.
 */
#pragma once

#include "records.h"

typedef uint8_t __u8;
typedef uint16_t __u16, __be16;
typedef uint32_t __u32, __be32, __wsum;
typedef int32_t __s32;
typedef unsigned long long __u64;
typedef long long __s64;

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>

enum {
    BPF_MAP_TYPE_HASH = 1,
    BPF_MAP_TYPE_ARRAY = 2,
    BPF_MAP_TYPE_PERCPU_ARRAY = 6,
    BPF_MAP_TYPE_LRU_HASH = 9,
    BPF_MAP_TYPE_RINGBUF = 27,
    BPF_F_MMAPABLE = 1 << 10,
    PID_MAX_LIMIT = 1 << 22,
};

enum pid_type {
    PIDTYPE_TGID = 1,
};

enum pageflags {
    PG_swapbacked,
};

struct arguments {
    uint64_t at[5];
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct upid {
    int nr;
    void *ns;
};

struct pid {
    unsigned level;
    struct upid numbers[1];
};

typedef struct {
    int counter;
} atomic_t;

struct signal_struct {
    atomic_t live;
    struct pid *pids[4];
};

struct mm_struct {
    unsigned long start_stack, arg_start, arg_end;
    struct file *exe_file;
};

struct thread_info {
    unsigned long flags;
    uint32_t status;
};

struct task_struct {
    struct thread_info thread_info;
    int pid;
    int tgid;
    int exit_code;
    unsigned ptrace;
    unsigned in_execve : 1;
    unsigned in_iowait : 1;
    struct task_struct *real_parent;
    struct task_struct *parent;
    struct task_struct *group_leader;
    char comm[16];
    struct pid *thread_pid;
    struct signal_struct *signal;
    struct mm_struct *mm;
    struct fs_struct *fs;
    struct files_struct *files;
};

struct pt_regs___x86 {
    unsigned long ip, sp, bp, orig_ax, bx, cx, dx, si, di, r8, r10;
};

struct pt_regs___arm64 {
    uint64_t regs[31];
    uint64_t sp, pc;
    int32_t syscallno;
};

struct bpf_perf_event_data {
    uint64_t addr;
};

struct bpf_perf_event_data___x86 {
    struct pt_regs___x86 regs;
};

struct user_pt_regs {
    uint64_t pc;
};

struct bpf_perf_event_data___arm64 {
    struct user_pt_regs regs;
};

struct bpf_iter__task {
    struct task_struct *task;
};

struct super_block {
    uint32_t s_dev;
};

struct inode {
    unsigned short i_mode;
    unsigned long i_ino;
    int64_t i_size;
    struct super_block *i_sb;
};

struct qstr {
    const char *name;
};

struct dentry {
    struct dentry *d_parent;
    struct qstr d_name;
};

struct vfsmount {
    struct dentry *mnt_root;
};

struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
};

struct path {
    struct vfsmount *mnt;
    struct dentry *dentry;
};

struct fs_struct {
    struct path root;
};

struct file {
    struct path f_path;
    struct inode *f_inode;
};

struct fdtable {
    unsigned max_fds;
    struct file **fd;
};

struct files_struct {
    struct fdtable *fdt;
};

struct linux_binprm {
    const char *filename;
};

struct irqaction {
    const char *name;
};

struct kernel_siginfo {
    int si_code;
};

struct timer_list {
    unsigned long expires;
    void *function;
};

struct hrtimer {
    int64_t _softexpires;
    void *function;
};

struct timespec64 {
    int64_t tv_sec;
    long tv_nsec;
};

struct itimerspec64 {
    struct timespec64 it_interval, it_value;
};

struct vm_area_struct {
    void *vm_file;
};

struct net_device {
    char name[16];
};

struct sk_buff {
    struct net_device *dev;
    unsigned len;
};

struct gendisk {
    char disk_name[32];
};

struct request_queue {
    struct gendisk *disk;
};

struct request {
    struct request_queue *q;
    unsigned cmd_flags;
    unsigned __data_len;
    uint64_t __sector;
};

#pragma clang attribute pop
