/*
 * Watches a running process from the kernel, for users who may load BPF. The process is never
 * stopped, and the kernel tidies up however we end.
 */
#pragma once

#include "record/agent/rings.h"
#include "record/process/hit.h"
#include "record/process/objects.h"

struct uprobes_settings {
    pid_t pid;
    struct objects *objects;
    bool needs_sites; /* attaching fails if the process has no wanted site */
    void (*hit)(void *context, const struct hit *hit);
    void *context;
    const struct ring_consumer *consumer; /* is told of lost hits */
};

struct uprobes;

/* Returns NULL, with no site armed, if uprobes cannot be used here. */
struct uprobes *uprobes_attach(const struct uprobes_settings *settings);
/*
 * Reports the hits so far. The kernel cannot wake the recorder, so call this often. Returns false
 * once the process has ended.
 */
bool uprobes_poll(struct uprobes *uprobes, bool looks_for_new_files);
/* Reports the last hits and frees `uprobes`. Returns how many new children went unwatched. */
size_t uprobes_close(struct uprobes *uprobes);
