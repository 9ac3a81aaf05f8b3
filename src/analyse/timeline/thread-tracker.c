#include "analyse/timeline/thread-tracker.h"

void thread_tracker_add(struct thread_tracker *tracker, struct thread_figures *figures,
                        uint64_t time)
{
    struct tracked_thread tracked = {figures, .shared_losses_seen = tracker->shared_losses};

    /* The thread may have lived unseen, and ended a span among the lost events. */
    figures->spans.abandoned_at = tracker->shared_loss_time;
    if (tracker->context.scope->has_kernel) {
        figures->spans.time = &figures->time;
        tracked.activity = xcalloc(1, sizeof *tracked.activity);
        activity_start(tracked.activity, &tracker->context, figures, time);
        activity_select(tracked.activity, time,
                        selection_has_thread(tracker->selection, figures->thread));
    }
    VEC_PUSH(&tracker->threads, tracked);
}

/* Returns `time`, unless the thread has exited: then it lived only until its last event. */
static uint64_t alive_until(const struct tracked_thread *thread, uint64_t time)
{
    const struct activity *activity = thread->activity;

    if (!activity || !thread->figures->thread->has_exited)
        return time;
    return time_later(activity->since, activity->last_seen);
}

void thread_tracker_reselect(struct thread_tracker *tracker, const struct recorded_process *process,
                             uint64_t time)
{
    VEC_EACH (thread, &process->threads) {
        struct tracked_thread *tracked = thread_tracker_find(tracker, *thread);

        if (!tracked->activity || tracked->is_paused)
            continue;

        bool is_selected = selection_has_thread(tracker->selection, *thread);
        uint64_t until = alive_until(tracked, time);
        activity_select(tracked->activity, until, is_selected);
        if (!is_selected)
            thread_tracker_abandon_spans(tracker, tracked, until);
    }
}

void thread_tracker_take_shared_loss(struct thread_tracker *tracker, uint64_t time)
{
    tracker->shared_losses++;
    tracker->shared_loss_time = time;
}

void thread_tracker_check_losses(struct thread_tracker *tracker, struct tracked_thread *thread)
{
    if (thread->shared_losses_seen == tracker->shared_losses)
        return;
    thread->shared_losses_seen = tracker->shared_losses;
    spans_abandon(tracker->tree, &thread->figures->spans,
                  time_earlier(tracker->shared_loss_time, tracker->context.window->to));
}

void thread_tracker_abandon_spans(struct thread_tracker *tracker, struct tracked_thread *thread,
                                  uint64_t time)
{
    thread_tracker_check_losses(tracker, thread);
    spans_abandon(tracker->tree, &thread->figures->spans,
                  time_earlier(time, tracker->context.window->to));
}

void thread_tracker_take_gap(struct thread_tracker *tracker, uint64_t time)
{
    VEC_EACH (thread, &tracker->threads) {
        uint64_t until = alive_until(thread, time);

        thread_tracker_abandon_spans(tracker, thread, time);
        VEC_EACH (owner, &thread->figures->spans.pairs)
            survey_stack_clear(&(*owner)->stack.survey);
        if (!thread->activity)
            continue;
        activity_forget(thread->activity, until);
        activity_select(thread->activity, until, false);
        thread->is_paused = true;
    }
}

void thread_tracker_resume(struct thread_tracker *tracker, struct tracked_thread *thread)
{
    thread->is_paused = false;
    if (thread->activity)
        activity_select(thread->activity, time_later(tracker->resume_time, thread->activity->since),
                        selection_has_thread(tracker->selection, thread->figures->thread));
}

void thread_tracker_end_thread(struct thread_tracker *tracker, struct tracked_thread *thread,
                               uint64_t time)
{
    thread_tracker_check_losses(tracker, thread);
    if (!thread->has_ended)
        thread->ended_at = time;
    thread->has_ended = true;
    spans_abandon_unkeyed(tracker->tree, &thread->figures->spans,
                          time_earlier(time, tracker->context.window->to));
    if (thread->activity)
        activity_finish(thread->activity, time);
    free(thread->activity);
    thread->activity = NULL;
}

void thread_tracker_finish(struct thread_tracker *tracker, uint64_t end)
{
    VEC_EACH (thread, &tracker->threads) {
        bool has_exited = thread->figures->thread->process->has_exited;

        thread_tracker_end_thread(tracker, thread, alive_until(thread, end));
        thread_tracker_abandon_spans(tracker, thread, has_exited ? thread->ended_at : end);
    }
    VEC_FREE(&tracker->threads);
}
