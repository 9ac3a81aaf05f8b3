#include "record/session/state.h"

#include "record/ptrace/tracees.h"

uint64_t session_now(const struct session *session)
{
    return clock_elapsed_nanoseconds(session->clock);
}

void session_hit(struct session *session, const struct hit *hit,
                 const struct address_space *address_space)
{
    pid_t tid = (pid_t)hit->origin.tid;

    session->observer.hit(session->observer.context, hit);
    /* A sender that could not be verified has the empty address space, and may not be `tid`. */
    if (hit->target->is_wanted || !address_space->instances.count)
        return;

    bool is_followed = tracees_follow_to_write(&session->tracees, tid);
    address_space_disarm(address_space, hit->target, tid);
    if (is_followed)
        tracees_unfollow(&session->tracees, tid);
}

struct patcher session_patcher(struct session *session)
{
    return (struct patcher){
        .objects = &session->objects,
        .address_spaces = &session->address_spaces,
        .untraced = &session->untraced,
        .command_pid = session->pid,
        .has_rings = session->shared.ring_count > 0,
    };
}

static void arm(struct session *session, const struct update *update,
                const struct prepared_update *prepared)
{
    const struct address_space *address_space = prepared->address_space;
    struct patcher patcher = session_patcher(session);
    const char *trap_failure = NULL;

    if (prepared->needs_ptrace &&
        !tracees_hold(&session->tracees, update->pid, address_space, session_now(session))) {
        trap_failure = "it needs a breakpoint, and ptrace was refused";
        update_give_up(&patcher, update,
                       "ptrace was refused, so the programs that it starts are not followed");
    }
    update_arm(&patcher, update, prepared, trap_failure);
    for (size_t i = prepared->first_new; i < address_space->instances.count; i++) {
        const struct instance *instance = address_space->instances.items[i];

        if (instance->object)
            fast_start_offer(&session->fast_start, &session->shared, instance, prepared->memory);
    }
}

static void tell_of_changed_user(struct session *session, pid_t pid)
{
    const struct shared *shared = &session->shared;
    struct proc_status status;

    if (!session->observer.changed_user || session->has_told_of_user || shared->code_segment < 0 ||
        proc_own_status()->user != 0 || !proc_status(pid, &status))
        return;
    session->has_told_of_user = status.user != 0 && status.user != shared->user;
    if (session->has_told_of_user)
        session->observer.changed_user(session->observer.context, pid, status.user);
}

static bool may_patch(const void *shared, pid_t tid)
{
    return shared_may_serve(shared, tid);
}

const struct address_space *session_update(struct session *session, const struct update *update)
{
    return session_update_for(session, update, &session->shared);
}

const struct address_space *session_update_for(struct session *session, const struct update *update,
                                               const struct shared *shared)
{
    struct patcher patcher = session_patcher(session);
    struct prepared_update prepared;

    patcher.may_patch = may_patch;
    patcher.context = shared;

    enum update_result result = update_prepare(&patcher, update, &prepared);
    if (result == UPDATE_READY && session->observer.loaded) {
        channels_drain(&session->channels, true);
        session->observer.loaded(session->observer.context, update->pid, update->tid,
                                 prepared.address_space->number);
    }
    if (result == UPDATE_READY) {
        bool is_followed =
            prepared.writes_code && tracees_follow_to_write(&session->tracees, update->tid);

        if (update_write_stubs(&patcher, update, &prepared))
            arm(session, update, &prepared);
        if (is_followed)
            tracees_unfollow(&session->tracees, update->tid);
    }
    close_pointee(&prepared.memory);
    if (result == UPDATE_FAILED)
        return update->address_space;
    /* It may have become a set-user-ID program before it was held, which has none of these files.
     */
    if (update->request && !shared_may_serve(shared, update->tid))
        prepared.address_space = address_spaces_add(&session->address_spaces);
    if (!update->request && prepared.address_space->has_trap_sites)
        tell_of_changed_user(session, update->pid);
    tracees_set_address_space(&session->tracees, update->pid, prepared.address_space);
    return prepared.address_space;
}
