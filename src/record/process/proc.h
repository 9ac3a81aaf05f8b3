/* Another process, as /proc shows it. Any thread's id will do for `pid`. */
#pragma once

#include <linux/prctl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buf.h"
#include "base/vec.h"

typedef VEC(pid_t) pid_list;

bool pid_list_has(const pid_list *list, pid_t pid);

/* Replaces `text` with /proc/PID/NAME. */
bool proc_read(pid_t pid, const char *name, struct buf *text);

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

struct proc_status {
    char name[16];
    char state;
    pid_t pid; /* of the thread's process */
    pid_t parent;
    pid_t tracer;
    pid_t own_tid; /* in its own PID namespace */
    uid_t real_user;
    uid_t user;           /* effective */
    gid_t group;          /* effective */
    bool is_privileged;   /* it has capabilities, or a second user or group to change to */
    unsigned confinement; /* its seccomp mode plus its number of filters */
    bool has_memory;      /* false once an exiting thread has left its address space */
    uint64_t pending_signals, blocked_signals; /* of the thread */
    uint64_t ignored_signals, caught_signals;
};

bool proc_status(pid_t pid, struct proc_status *status);
const struct proc_status *proc_own_status(void);
/* The name is empty if the process has gone. */
void proc_name(pid_t pid, char name[16]);
/* Replaces `text` with the arguments, separated by spaces. */
void proc_command(pid_t pid, struct buf *text);
bool proc_is_alive(pid_t tid);
/* Unlike !proc_is_alive(), this is true before the thread has been reaped. */
bool proc_has_exited(pid_t tid);
/* The first thread, or another if that has exited: only a living one leads to the memory. */
pid_t proc_living_thread(pid_t pid);
/* Whether every thread of the process has ended. */
bool proc_has_ended(pid_t pid);
/* As wait() would give it, or 0 if it cannot be read. */
int proc_zombie_status(pid_t pid);
bool proc_shares_ipc(pid_t pid);
bool proc_shares_memory(pid_t tid, pid_t other);
/* Where its code, data, stack and arguments are, and its heap as if empty. All 0 on failure. */
struct prctl_mm_map proc_memory_bounds(pid_t pid);

struct proc_auxiliary {
    uint64_t vdso;  /* or 0 */
    bool is_secure; /* the program may be set-user-ID or the like */
};

/* Reads the auxiliary vector of a 64-bit process. For any other, `is_secure` is true. */
struct proc_auxiliary proc_auxiliary(pid_t pid);

/* Returns /proc/PID/fd/N for the first descriptor that passes the test, or NULL. Free it. */
char *proc_find_descriptor(pid_t pid, bool (*test)(const char *path, const void *context),
                           const void *context);

/* These add to the list. */
void proc_all(pid_list *processes);
void proc_threads(pid_t pid, pid_list *threads);
void proc_descendants(pid_t pid, pid_list *processes);
/* The roots, and then their descendants, each once. */
void proc_trees(const pid_list *roots, pid_list *processes);

struct mapping {
    uint64_t start, end, offset, inode;
    bool is_writable, is_code, is_shared;
    const char *path; /* may be empty */
};

struct maps {
    VEC(struct mapping) list; /* by address */
    struct buf text;
};

#define AUTO_MAPS __attribute__((cleanup(maps_free))) struct maps

bool maps_read(struct maps *maps, pid_t pid);
/* The first mapping that ends above the address, or NULL. */
const struct mapping *maps_from(const struct maps *maps, uint64_t address);
void maps_free(struct maps *maps);

/* Opens /proc/PID/mem, through which the thread's tracer can write code. Returns -1 on failure. */
int memory_open(pid_t pid);
bool memory_get(int memory, uint64_t address, void *bytes, size_t size);
bool memory_put(int memory, uint64_t address, const void *bytes, size_t size);
/* Whether the address space has ended since it was opened. */
bool memory_is_gone(int memory);
/* Reads only memory that the process itself may read. Returns how many bytes it got. */
size_t memory_peek(pid_t pid, uint64_t address, void *bytes, size_t size);
bool memory_poke(pid_t pid, uint64_t address, const void *bytes, size_t size);

/* Returns the new limit. Call it only once no command is left to inherit that. */
size_t raise_descriptor_limit(void);

#define AUTO_CLOSE __attribute__((cleanup(close_pointee))) int
void close_pointee(const int *fd);
