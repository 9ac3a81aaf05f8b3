/*
 * A process can have one tracer, so a cover inside another keeps its own processes. The inner run
 * writes an account of what it saw to a file in memory, which the outer run reads through /proc.
 */
#pragma once

#include "record/process/objects.h"
#include "record/process/untraced.h"

struct inner_run {
    pid_t pid;
    int account; /* a descriptor */
};

/* The outer run's state. Set the first members, and zero the rest. */
struct nested {
    struct objects *objects;
    untraced_list *untraced;
    /* Called when an inner run reports that a site fired. NULL if this run is not a cover. */
    void (*fired)(void *context, struct target *target, const char *sample);
    void *context;

    VEC(struct inner_run) runs;
};

/* For the inner run. `samples` is indexed by site, and has NULL for a site that did not fire. */
int nested_open_account(void);
void nested_give_account(int account, const struct objects *objects, const untraced_list *untraced,
                         const char *const *samples);

/* For the outer run. Returns whether the tracer is a cover, and so will give an account. */
bool nested_adopt(struct nested *nested, pid_t tracer);
/* Reads the complete accounts. If `is_last`, the runs without one are listed as untraced. */
void nested_collect(struct nested *nested, bool is_last);
