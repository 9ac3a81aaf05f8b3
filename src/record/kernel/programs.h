/*
 * Loads the BPF programs and attaches them. Nothing is pinned, so they go when this process ends.
 */
#pragma once

#include <sys/types.h>

#include "record/kernel/options.h"
#include "record/kernel/queues.h"

struct programs;

/*
 * Watches `pid` and its descendants, or if that is 0 what this process goes on to execute. Returns
 * NULL if BPF cannot be used; the error has no place.
 */
struct programs *programs_open(const struct kernel_options *options, pid_t pid,
                               struct queues *queues, struct error *error);
/* The groups of which at least one program is attached. */
unsigned programs_groups(const struct programs *programs);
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
