/*
 * Who is who in a trace. An id that is used again names a new process or thread, and a thread stays
 * itself when exec gives it the id of its process.
 */
#pragma once

#include "base/map.h"
#include "trace/kernel.h"
#include "trace/reader.h"

struct process {
    size_t index; /* in the order of appearance, from 0 */
    uint32_t pid;
    struct process *parent;       /* or NULL; never a cycle */
    char name[TRACE_NAME_SIZE];   /* the latest; may be empty */
    const char *command;          /* its command line, or the path of its latest exec; or NULL */
    VEC(struct thread *) threads; /* in the order of appearance */
    bool has_exited;
    int32_t status; /* then, as from wait() */
};

struct thread {
    size_t index; /* in the order of appearance, from 0 */
    struct process *process;
    uint32_t tid;               /* the first that it had */
    char name[TRACE_NAME_SIZE]; /* the latest; may be empty */
};

/* A zeroed value is empty. */
struct tasks {
    VEC(struct process *) processes; /* by index */
    VEC(struct thread *) threads;    /* by index */
};
