/*
 * The tracks of an export. The format identifies a track by a pid and a tid, so a track that is not
 * a real thread gets made-up ids, and so does a thread whose ids an earlier thread had.
 */
#pragma once

#include "analyse/timeline/task-tree.h"

struct track {
    uint32_t pid;
    uint32_t tid; /* 0 until the track is first used */
};

/* A zeroed value has no tracks. */
struct tracks {
    VEC(struct thread_tracks) threads;   /* by the thread's index */
    VEC(struct shown_process) processes; /* by the process's index */
    VEC(struct cpu_track *) cpus;
    struct map cpus_by_number;
    struct map taken_ids;
    uint32_t made_up_count;
    struct arena arena;
};

/* These make the track if it is new. The result is valid only until the next of these calls. */
const struct track *track_of_thread(struct tracks *tracks, const struct recorded_thread *thread);
const struct track *track_of_states(struct tracks *tracks, const struct recorded_thread *thread);
const struct track *track_of_cpu(struct tracks *tracks, int32_t cpu);

/* Called to write a track's name. `what` is "process_name" or "thread_name". */
typedef void track_namer(void *context, const struct track *track, const char *what,
                         const char *name);

/* Calls the namer for each track that was used. Call this last, when the names are final. */
void tracks_name_each(struct tracks *tracks, const struct tasks *tasks, track_namer *namer,
                      void *context);
void tracks_free(struct tracks *tracks);
