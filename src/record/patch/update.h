/*
 * Patches the files that a process has loaded since its address space was last looked at. There are
 * three steps, because a thread must be under ptrace before its code is written, and the whole
 * process before it gets a breakpoint.
 */
#pragma once

#include "record/patch/address-space.h"
#include "record/process/objects.h"
#include "record/process/untraced.h"

/* The tables that an update reads and adds to. */
struct patcher {
    struct objects *objects;
    struct address_spaces *address_spaces;
    untraced_list *untraced;
    pid_t command_pid;
    bool has_rings;
    /* For requests: whether the thread may be patched on the word of their sender. */
    bool (*may_patch)(const void *context, pid_t tid);
    const void *context;
};

struct update {
    pid_t tid;
    pid_t pid;
    const struct address_space *address_space; /* what the process had before */
    /* From an agent, or NULL. If it is left with regions, nothing has been armed yet. */
    struct load_request *request;
    bool is_start; /* only the program and its loader are mapped */
};

enum update_result {
    UPDATE_FAILED,    /* the process keeps its old address space */
    UPDATE_POSTPONED, /* it gets the new one, but the new files cannot be armed yet */
    UPDATE_READY,     /* call update_write_stubs(), and then update_arm() */
};

struct prepared_update {
    struct address_space *address_space;
    int memory;       /* from memory_open(); the caller closes it, whatever the result */
    size_t first_new; /* the index of the first instance that is not yet armed */
    bool writes_code;
    bool needs_ptrace; /* set by update_write_stubs() */
};

enum update_result update_prepare(const struct patcher *patcher, const struct update *update,
                                  struct prepared_update *prepared);
/* If this fails, the process is listed as untraced and nothing is to be armed. */
bool update_write_stubs(const struct patcher *patcher, const struct update *update,
                        struct prepared_update *prepared);
/* `trap_failure` says why the process can have no breakpoints, or is NULL. */
void update_arm(const struct patcher *patcher, const struct update *update,
                const struct prepared_update *prepared, const char *trap_failure);
/* Lists the process as untraced, unless it was killed while it waited and so missed nothing. */
void update_give_up(const struct patcher *patcher, const struct update *update, const char *reason);

/* Lists the process as untraced if it has loaded wanted probes that no update saw. */
void update_report_missed_loads(const struct patcher *patcher, pid_t pid,
                                const struct address_space *address_space);
