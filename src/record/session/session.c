#include "record/session/session.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/agent/requests.h"

#define MILLISECOND UINT64_C(1000000)

enum {
    MAX_STOPS_IN_A_ROW = 64,
};

static const uint64_t tick = 50 * MILLISECOND, source_pause = 5 * MILLISECOND,
                      leaving_patience = 2000 * MILLISECOND;

bool session_open(struct session *session, struct error *error)
{
    char self[16] = "";

    if (readlink("/proc/self", self, sizeof self - 1) < 0 || strtol(self, NULL, 10) != getpid())
        return error_set(error, NULL, "/proc is not mounted for this PID namespace");
    if (!shared_open(&session->shared, &session->options, session->clock.uses_counter, error))
        return false;
    session->rings.shared = &session->shared;
    layouts_get(&session->layouts, 0);
    guardian_use_bell(&session->shared);
    return true;
}

struct escape *session_escape(struct session *session, pid_t pid, const char *name,
                              const char *reason)
{
    struct escape escape = {.pid = pid, .last_pid = pid, .count = 1, .reason = reason};

    if (name)
        snprintf(escape.name, sizeof escape.name, "%s", name);
    else
        proc_name(pid, escape.name);
    VEC_EACH (known, &session->escapes) {
        if (!strcmp(known->reason, reason) && !strcmp(known->name, escape.name)) {
            known->count += known->last_pid != pid;
            known->last_pid = pid;
            return known;
        }
    }
    VEC_PUSH(&session->escapes, escape);
    return &session->escapes.items[session->escapes.count - 1];
}

void session_announce(struct session *session)
{
    while (session->announced < session->objects.targets.count)
        session->observer.found(session->observer.context,
                                session->objects.targets.items[session->announced++]);
}

static bool is_wanted(const struct patch *patch)
{
    for (size_t i = 0; i < patch->target_count; i++)
        if (patch->targets[i]->is_wanted)
            return true;
    return false;
}

void session_hit(struct session *session, const struct hit *hit, const struct layout *layout)
{
    const struct target *target = hit->target;

    session->observer.hit(session->observer.context, hit);
    VEC_EACH (each, &layout->instances) {
        const struct instance *instance = *each;
        const struct patch *patch =
            !target->is_wanted && instance->object == target->object
                ? instance_patch_at(instance, target->code.address + instance->bias)
                : NULL;

        if (patch && !is_wanted(patch)) {
            AUTO_CLOSE memory = memory_open((pid_t)hit->origin.tid);

            patch_disarm(patch, instance, memory);
        }
    }
}

/* Returns as waitpid() does. */
static pid_t reap_one(struct session *session, pid_t wanted)
{
    int status;
    pid_t tid = waitpid(wanted, &status, WNOHANG | __WALL);

    if (tid <= 0)
        return tid;
    if (tid == session->pid && !WIFSTOPPED(status) && !session->has_ended) {
        session->status = status;
        session->has_ended = true;
    }
    tracees_handle(session, tid, status);
    return tid;
}

/* Returns whether we have children or tracees left. */
static bool reap(struct session *session)
{
    const struct tracees *tracees = &session->tracees;

    for (size_t i = 0; i < MAX_STOPS_IN_A_ROW && i < tracees->tasks.count + 2; i++) {
        pid_t tid = reap_one(session, -1);

        if (tid <= 0)
            return tid == 0;
    }
    /* The kernel always looks in the same order, so a few busy threads would starve the rest. */
    for (size_t i = 0; i < tracees->tasks.count; i++)
        reap_one(session, tracees->tasks.items[i].tid);
    shared_ring_bell(&session->shared);
    return true;
}

static void note_survivors(struct session *session)
{
    pid_list survivors = {0};
    struct proc_status status;

    proc_descendants(getpid(), &survivors);
    VEC_EACH (pid, &survivors)
        if (proc_status(*pid, &status) && status.state != 'Z')
            session_escape(session, *pid, status.name, "it outlived the command")->hides_nothing =
                true;
    VEC_FREE(&survivors);
}

static void note_silenced(struct session *session)
{
    struct process_identity first = session->shared.control->silenced;

    first.name[sizeof first.name - 1] = '\0';
    if (first.pid)
        session_escape(
            session, first.pid, first.name,
            "its seccomp filter forbids system calls that sdtkit needs in process, so use "
            "--breakpoints");
}

static void poll_observer(struct session *session, bool is_last)
{
    rings_drain(&session->rings, true);
    if (session->observer.poll && !session->observer.poll(session->observer.context, is_last))
        session->must_close = true;
}

static void close_session(struct session *session)
{
    uint64_t deadline = clock_elapsed_nanoseconds(&session->clock) + leaving_patience;

    session->is_closed = true;
    shared_close(&session->shared);
    if (session->observer.end)
        session->observer.end(session->observer.context);
    if (session->source.context)
        session->source.close(session->source.context);
    session->source.context = NULL;
    tracees_release(session);
    for (;;) {
        uint32_t bell = shared_bell(&session->shared);

        reap(session);
        requests_serve(session);
        if (!tracees_are_leaving(&session->tracees) ||
            clock_elapsed_nanoseconds(&session->clock) > deadline)
            break;
        shared_sleep(&session->shared, bell, tick);
    }
    note_silenced(session);
    poll_observer(session, true);
}

/* Returns whether the user wants us to leave. */
static bool take_signals(const struct session *session)
{
    bool is_for_group;

    for (int number; (number = guardian_take_signal(&is_for_group));) {
        if (session->is_attached)
            return true;
        if (!session->has_ended && !(is_for_group && getpgid(session->pid) == getpgrp()))
            kill(session->pid, number);
    }
    return guardian_is_gone();
}

static void finish(struct session *session, bool has_children)
{
    if (session->is_closed)
        return;
    if (session->has_ended && !session->is_attached) {
        nested_collect(session, true);
        starts_collect(&session->starts, session->shared.control);
        VEC_EACH (start, &session->starts.pending)
            if (!proc_is_alive(start->pid))
                session_escape(session, start->pid, start->name,
                               "it ended before the agent started")
                    ->hides_nothing = true;
        if (has_children)
            note_survivors(session);
    }
    close_session(session);
}

bool session_run(struct session *session, struct error *error)
{
    uint64_t now = clock_elapsed_nanoseconds(&session->clock), next_tick = now + tick;
    uint64_t end = session->duration ? now + (uint64_t)(session->duration * 1e9) : UINT64_MAX;
    bool has_children;

    for (;;) {
        uint32_t bell = shared_bell(&session->shared);

        requests_serve(session);
        has_children = reap(session);
        rings_drain(&session->rings, false);

        uint64_t longest = session->observer.drain && !session->is_closed
                               ? session->observer.drain(session->observer.context)
                               : tick;
        now = clock_elapsed_nanoseconds(&session->clock);
        if (session->source.context)
            session->source.poll(session->source.context, now >= next_tick);
        if (now >= next_tick) {
            next_tick = now + tick;
            if (!session->is_closed)
                poll_observer(session, false);
            rings_reclaim(&session->rings, 0);
            requests_tidy(session->shared.control, session->request_watches);
            tracees_tidy(session);
            sweep_layouts(&session->sweep, &session->layouts, &session->shared, &session->tracees,
                          now);
        }

        bool is_over = now >= end || session->must_close;
        if (take_signals(session) || session->has_ended || (is_over && session->is_attached))
            break;
        if (is_over && !session->is_closed)
            close_session(session);

        uint64_t pause = (!is_over && end < next_tick ? end : next_tick) - now;
        uint64_t until_timeout = tracees_end_waits(&session->tracees, now);
        pause = until_timeout < pause ? until_timeout : pause;
        if (session->source.context && longest > source_pause)
            longest = source_pause;
        shared_sleep(&session->shared, bell, pause < longest ? pause : longest);
    }
    if (session->command &&
        read(session->launched, &session->launch_error, sizeof session->launch_error) <= 0)
        session->launch_error = 0;
    finish(session, has_children);
    errno = session->launch_error;
    return !errno || error_errno(error, session->command, "run it");
}

int session_exit_status(const struct session *session)
{
    return WIFSIGNALED(session->status) ? 128 + WTERMSIG(session->status)
                                        : WEXITSTATUS(session->status);
}

void session_free(struct session *session)
{
    guardian_use_bell(NULL);
    tracees_free(&session->tracees);
    layouts_free(&session->layouts);
    objects_free(&session->objects);
    shared_free(&session->shared);
    VEC_FREE(&session->starts.pending);
    VEC_FREE(&session->inner_runs);
    VEC_FREE(&session->escapes);
}
