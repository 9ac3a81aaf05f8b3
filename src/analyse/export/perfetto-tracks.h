/* The tracks of an export, each with a process and thread ID of its own, and their names. */
#pragma once

#include "analyse/timeline/task-tree.h"
#include "trace/text/pieces.h"

struct track {
    uint32_t pid;
    uint32_t tid;
    struct piece ids; /* the start of an event, up to its time; no text until the track is used */
};

/* A zeroed one is empty. */
struct tracks {
    VEC(struct thread_tracks) threads;   /* by index */
    VEC(struct shown_process) processes; /* by index */
    VEC(struct cpu_track *) cpus;
    struct map cpus_by_number;
    struct map taken_ids;
    uint32_t made_up_count;
    struct arena arena;
};

/* A track is made when it is first asked for, which may move the others. */
const struct track *track_of_thread(struct tracks *tracks, const struct recorded_thread *thread);
const struct track *track_of_states(struct tracks *tracks, const struct recorded_thread *thread);
const struct track *track_of_cpu(struct tracks *tracks, int32_t cpu);

/* `what` is "process_name" or "thread_name". */
typedef void track_namer(void *context, const struct track *track, const char *what,
                         const char *name);

void tracks_name_each(struct tracks *tracks, const struct tasks *tasks, track_namer *namer,
                      void *context);
void tracks_free(struct tracks *tracks);
