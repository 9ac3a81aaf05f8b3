/*
 * Watches running processes and their descendants from the kernel, for users who may load BPF. No
 * process is ever stopped, and the kernel tidies up however we end.
 *
 * A uprobe is for one process or for all that map its file. Only the second kind sees a new child's
 * first hit, so that is what a file gets, and the uprobe's program records only the threads that
 * kernel/bpf/members.h lists. The exception is a library of the system's, which the user may not
 * have meant: its uprobes would slow the whole machine, so only the named processes get them.
 *
 * kernel/bpf/loads.h reports each file that is loaded later. The process does not wait, so such a
 * file's first hits may come before its uprobes.
 */
#pragma once

#include "record/agent/rings.h"
#include "record/process/hit.h"
#include "record/process/objects.h"
#include "record/process/untraced.h"

struct uprobes_settings {
    const pid_list *pids;
    struct objects *objects;
    untraced_list *untraced;
    bool needs_sites;       /* attaching fails if no process has a wanted site */
    bool has_chosen_probes; /* so a system library's are meant too */
    void (*hit)(void *context, const struct hit *hit);
    void *context;
    const struct ring_consumer *consumer; /* is told of lost hits */
};

struct uprobes;

/* Returns NULL, with no site armed, if uprobes cannot be used here. */
struct uprobes *uprobes_attach(const struct uprobes_settings *settings);
/* Sets uprobes on the files that have been loaded since the last call, and reports the hits. */
void uprobes_poll(struct uprobes *uprobes);
/* Returns early when it is time to poll, or at a signal. */
void uprobes_sleep(const struct uprobes *uprobes, uint64_t nanoseconds);
/* Reports the last hits, removes the uprobes and frees `uprobes`. */
void uprobes_close(struct uprobes *uprobes);
