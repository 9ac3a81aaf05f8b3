/*
 * Holds the working state of every thread while a timeline is read: its activity and its open
 * spans. It starts and ends both, and gives up on open spans when events were lost.
 */
#pragma once

#include <assert.h>

#include "analyse/timeline/activity.h"

struct tracked_thread {
    struct thread_figures *figures;
    struct activity *activity;   /* NULL without kernel events, and once the thread has ended */
    bool has_known_state;        /* the kernel tracker has it in `known_threads` */
    uint64_t shared_losses_seen; /* the tracker's count, when this thread last checked it */
    bool is_paused;              /* it has had no event since a gap, so its time does not count */
    bool has_ended;
    uint64_t ended_at;
};

/* Set the first three members of a zeroed value. */
struct thread_tracker {
    struct selection *selection;
    struct span_tree *tree;
    struct activity_context context;

    VEC(struct tracked_thread) threads; /* by the thread's index */
    /* A shared loss may have dropped any thread's probes. These are how many, and the latest. */
    uint64_t shared_losses;
    uint64_t shared_loss_time;
    uint64_t resume_time; /* when the latest gap ended */
};

/*
 * Starts to track the thread of these figures. Threads must be added in the order of their index.
 */
void thread_tracker_add(struct thread_tracker *tracker, struct thread_figures *figures,
                        uint64_t time);
/* The result is valid until the next thread is added. */
static inline struct tracked_thread *thread_tracker_find(const struct thread_tracker *tracker,
                                                         const struct recorded_thread *thread)
{
    assert(thread->index < tracker->threads.count);
    return &tracker->threads.items[thread->index];
}

/* Applies the filters to a process's threads again, after the process has changed its name. */
void thread_tracker_reselect(struct thread_tracker *tracker, const struct recorded_process *process,
                             uint64_t time);

/* Each thread acts on the loss later, in thread_tracker_check_losses() or when it ends. */
void thread_tracker_take_shared_loss(struct thread_tracker *tracker, uint64_t time);
/* Abandons the thread's open spans if there has been a shared loss since its last event. */
void thread_tracker_check_losses(struct thread_tracker *tracker, struct tracked_thread *thread);
/*
 * Counts the thread's open spans as never ended. This is needed after a loss: a span's end may be
 * among the lost events, and the next end would then be matched to the wrong beginning.
 */
void thread_tracker_abandon_spans(struct thread_tracker *tracker, struct tracked_thread *thread,
                                  uint64_t time);

/*
 * Gives up on every open span at a flight recorder's gap, and stops counting each thread's time.
 * A thread may die in the gap, so its time counts again only if it shows up afterwards.
 */
void thread_tracker_take_gap(struct thread_tracker *tracker, uint64_t time);
/* Call this when a paused thread shows up. */
void thread_tracker_resume(struct thread_tracker *tracker, struct tracked_thread *thread);

void thread_tracker_end_thread(struct thread_tracker *tracker, struct tracked_thread *thread,
                               uint64_t time);
/* Ends all remaining threads at the end of the trace, and frees the tracker. */
void thread_tracker_finish(struct thread_tracker *tracker, uint64_t end);
