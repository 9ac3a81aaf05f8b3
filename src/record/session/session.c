#include "record/session/session.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/ptrace/tracees.h"
#include "record/session/guardian.h"
#include "record/session/serve-agents.h"
#include "record/session/serve-tracees.h"
#include "record/session/state.h"
#include "record/uprobes/uprobes.h"

#define MILLISECOND UINT64_C(1000000)

enum {
    MAX_STOPS_IN_A_ROW = 64,
};

static const uint64_t tick = 50 * MILLISECOND, leaving_patience = 2000 * MILLISECOND;

struct session *session_new(const struct session_settings *settings)
{
    struct session *session = xcalloc(1, sizeof *session);
    const struct observer *observer = &settings->observer;

    session->observer = *observer;
    session->sharing = settings->sharing;
    session->clock = settings->clock;
    session->duration = settings->duration;
    session->channels.consumer = settings->consumer;
    session->objects = (struct objects){
        .declared = settings->declared,
        .arms_sleds = settings->arms_sleds,
        .found = observer->found,
        .context = observer->context,
    };
    session->nested = (struct nested){
        .objects = &session->objects,
        .untraced = &session->untraced,
        .fired = observer->fired,
        .context = observer->context,
    };
    return session;
}

bool session_open(struct session *session, struct error *error)
{
    char self[16] = "";

    if (readlink("/proc/self", self, sizeof self - 1) < 0 || strtol(self, NULL, 10) != getpid())
        return error_set(error, NULL, "/proc is not mounted for this PID namespace");
    if (!shared_open(&session->shared, &session->sharing, session->clock->uses_counter, error))
        return false;
    channels_open(&session->channels, &session->shared);
    address_spaces_get(&session->address_spaces, 0);
    guardian_use_bell(&session->shared);
    return true;
}

int session_agent_segment(const struct session *session)
{
    return session->shared.code_segment;
}

void session_omit_command(struct session *session)
{
    session->is_attached = true;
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
    serve_tracee(session, tid, status);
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
    /* waitpid(-1) always looks in the same order, so a few busy threads would starve the rest. */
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
            untraced_add(&session->untraced, *pid, status.name, "it outlived the command")
                ->hides_nothing = true;
    VEC_FREE(&survivors);
}

static void note_silenced(struct session *session, const struct control *control)
{
    struct process_identity first = control->silenced;

    first.name[sizeof first.name - 1] = '\0';
    if (first.pid)
        untraced_add(&session->untraced, first.pid, first.name,
                     "its seccomp filter forbids system calls that sdtkit needs in process, so use "
                     "--breakpoints");
}

static void poll_observer(struct session *session, bool is_last)
{
    channels_drain(&session->channels, true);
    if (session->observer.poll && !session->observer.poll(session->observer.context, is_last))
        session->must_close = true;
}

static void check_processes(struct session *session, uint64_t now)
{
    struct sweep *sweep = &session->sweep;
    bool has_told = sweep->dropper;

    sweep_check_processes(sweep, &session->address_spaces, &session->channels, now);
    if (sweep->dropper && !has_told && session->observer.dropped_root)
        session->observer.dropped_root(session->observer.context, sweep->dropper,
                                       sweep->droppers_user);
}

static void close_session(struct session *session)
{
    uint64_t deadline = session_now(session) + leaving_patience;

    if (!session->has_ended)
        check_processes(session, session_now(session));
    session->is_closed = true;
    channels_close(&session->channels);
    if (session->observer.end)
        session->observer.end(session->observer.context);
    if (session->uprobes)
        uprobes_close(session->uprobes);
    session->uprobes = NULL;
    tracees_release(&session->tracees, &session->untraced);
    for (;;) {
        uint32_t bell = shared_bell(&session->shared);

        reap(session);
        serve_agents(session);
        if (!tracees_are_leaving(&session->tracees) || session_now(session) > deadline)
            break;
        shared_sleep(&session->shared, bell, tick);
    }
    VEC_EACH (channel, &session->channels.list)
        note_silenced(session, (*channel)->shared->control);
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
        nested_collect(&session->nested, true);
        starts_collect(&session->starts, session->shared.control);
        VEC_EACH (start, &session->starts.pending)
            if (!proc_is_alive(start->pid))
                untraced_add(&session->untraced, start->pid, start->name,
                             "it ended before the agent started")
                    ->hides_nothing = true;
        if (has_children)
            note_survivors(session);
    }
    close_session(session);
}

static uint64_t shorter(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static bool have_ended(const pid_list *processes)
{
    VEC_EACH (pid, processes)
        if (!proc_has_ended(*pid))
            return false;
    return true;
}

static void take_tick(struct session *session, uint64_t now)
{
    if (session->named.count)
        session->has_ended = have_ended(&session->named);
    if (!session->is_closed)
        poll_observer(session, false);
    channels_reclaim(&session->channels, 0);
    channels_tidy_requests(&session->channels);
    tracees_tidy(&session->tracees, &session->untraced);
    sweep_address_spaces(&session->sweep, &session->address_spaces, &session->channels,
                         &session->tracees, now);
    if (!session->is_closed && now >= session->sweep.next_check)
        check_processes(session, now);
}

bool session_run(struct session *session, struct error *error)
{
    uint64_t now = session_now(session), next_tick = now + tick;
    uint64_t end = session->duration ? now + (uint64_t)(session->duration * 1e9) : UINT64_MAX;
    bool has_children;

    for (;;) {
        uint32_t bell = shared_bell(&session->shared);

        serve_agents(session);
        has_children = reap(session);
        channels_drain(&session->channels, false);

        uint64_t until_drain = tick;
        if (session->observer.drain && !session->is_closed)
            until_drain = session->observer.drain(session->observer.context);
        now = session_now(session);
        if (session->uprobes)
            uprobes_poll(session->uprobes);
        if (now >= next_tick) {
            next_tick = now + tick;
            take_tick(session, now);
        }

        bool is_over = now >= end || session->must_close;
        if (take_signals(session) || session->has_ended || (is_over && session->is_attached))
            break;
        if (is_over && !session->is_closed)
            close_session(session);

        uint64_t wake_time = is_over ? next_tick : shorter(end, next_tick);
        uint64_t pause = shorter(wake_time - now, until_drain);
        pause = shorter(pause, tracees_end_waits(&session->tracees, now));
        if (session->uprobes)
            uprobes_sleep(session->uprobes, pause);
        else
            shared_sleep(&session->shared, bell, pause);
    }
    if (session->command &&
        read(session->launch_pipe, &session->launch_error, sizeof session->launch_error) <= 0)
        session->launch_error = 0;
    finish(session, has_children);
    errno = session->launch_error;
    return !errno || error_errno(error, session->command, "run it");
}

struct session_outcome session_outcome(const struct session *session)
{
    return (struct session_outcome){
        .objects = &session->objects,
        .untraced = &session->untraced,
        .pid = session->pid,
        .status = session->status,
        .launch_error = session->launch_error,
        .has_ended = session->has_ended,
        .is_attached = session->is_attached,
        .unbuffered_hits = session->unbuffered_hits,
        .broken_rings = channels_broken_rings(&session->channels),
    };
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
    address_spaces_free(&session->address_spaces);
    objects_free(&session->objects);
    channels_free(&session->channels);
    shared_free(&session->shared);
    VEC_FREE(&session->starts.pending);
    VEC_FREE(&session->nested.runs);
    VEC_FREE(&session->sweep.expected_drops);
    VEC_FREE(&session->named);
    VEC_FREE(&session->untraced);
    free(session);
}
