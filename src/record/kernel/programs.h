/*
 * Loads the BPF programs and attaches them. Nothing is pinned, so they go when this process ends.
 */
#pragma once

#include <sys/types.h>

#include "record/kernel/options.h"
#include "record/kernel/queues.h"
#include "record/process/proc.h"

enum {
    MAX_MEMBERS = 1 << 16,
    SAMPLE_RING_SIZE = 32 << 20,
    LOAD_RING_SIZE = 4 << 20,
};

struct programs;

/*
 * Watches the processes and their descendants, or if there are none what this process goes on to
 * execute. Returns NULL if BPF cannot be used; the error has no place.
 */
struct programs *programs_open(const struct kernel_options *options, const pid_list *pids,
                               struct queues *queues, struct error *error);
/*
 * The same for uprobes: it records no events, and only keeps the maps of bpf/members.h
 * and bpf/loads.h.
 */
struct programs *programs_open_members(const pid_list *pids, struct error *error);
/* The descriptor of a map, which the programs own. Their state is the map ".bss". */
int programs_map(const struct programs *programs, const char *name);
const struct program_state *programs_state(const struct programs *programs);

/* The groups of which at least one program is attached. */
unsigned programs_groups(const struct programs *programs);
/* Whether programs_open_members() could attach the programs of bpf/loads.h. */
bool programs_report_loads(const struct programs *programs);
/* The events that this kernel lacks, separated by commas. */
const char *programs_lacking(const struct programs *programs);

/* Whether the rings are at least of the usual size. */
bool programs_have_room(const struct programs *programs);

void programs_set_recording(struct programs *programs, bool is_recording);
/* Fills the queues. Returns the time before which they are complete, at most `now`. */
uint64_t programs_drain(struct programs *programs, uint64_t now, bool is_last);
/* How often the kernel has not run a program because it was already running on that CPU. */
uint64_t programs_skipped(const struct programs *programs);
void programs_free(struct programs *programs);
