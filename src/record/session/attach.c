/* Begins a session with processes that are already running, and with their descendants. */
#include <errno.h>
#include <unistd.h>

#include "record/ptrace/tracees.h"
#include "record/session/session.h"
#include "record/session/state.h"
#include "record/uprobes/uprobes.h"

enum {
    MAX_PASSES = 16,
};

static bool refuse(pid_t pid, struct error *error)
{
    int number = errno;
    AUTO_FREE char *place = xasprintf("process %d", pid);
    struct proc_status status;

    if (!proc_status(pid, &status) || status.state == 'Z')
        return error_set(error, place, "there is no such process");
    errno = number;
    error_errno(error, place, "attach");
    if (status.tracer)
        return error_hint(error, "process %d is tracing it", status.tracer);
    return error_hint(error,
                      "without root it must be yours, and kernel.yama.ptrace_scope must be 0");
}

const pid_list *session_name_processes(struct session *session, const pid_list *ids,
                                       struct error *error)
{
    VEC_EACH (id, ids) {
        AUTO_CLOSE memory = memory_open(*id);
        struct proc_status status;

        if (memory < 0 || !proc_status(*id, &status)) {
            refuse(*id, error);
            return NULL;
        }
        if (!pid_list_has(&session->named, status.pid))
            VEC_PUSH(&session->named, status.pid);
    }
    /* perf takes descriptors for each thread or site, and no command will inherit the limit. */
    if (ids->count)
        raise_descriptor_limit();
    return &session->named;
}

/* A child that was made after its parent was held is ours already, and its parent will say so. */
static bool is_ours(pid_t pid)
{
    struct proc_status status;

    return proc_status(pid, &status) && status.tracer == getpid();
}

static bool hold(struct session *session, pid_t pid, const struct address_space *address_space)
{
    return tracees_hold(&session->tracees, pid, address_space, session_now(session));
}

/* The child of a vfork that is under way runs the same code, breakpoints and all. */
static bool hold_sharers(struct session *session, pid_t tid, const struct address_space *empty,
                         pid_list *held, struct error *error)
{
    pid_list all = {0};
    bool ok = true;

    proc_all(&all);
    VEC_EACH (pid, &all) {
        if (!ok || !proc_shares_memory(tid, *pid) || process_find(&session->tracees, *pid) ||
            is_ours(*pid))
            continue;
        if (hold(session, *pid, empty))
            VEC_PUSH(held, *pid);
        else
            ok = proc_has_exited(*pid) || refuse(*pid, error);
    }
    VEC_FREE(&all);
    return ok;
}

static bool set_breakpoints(struct session *session, pid_t pid, struct error *error)
{
    pid_t tid = proc_living_thread(pid);
    struct update update = {tid, pid, address_spaces_get(&session->address_spaces, 0), NULL, true};
    pid_list sharers = {0};
    bool ok = (hold(session, pid, update.address_space) || refuse(tid, error)) &&
              hold_sharers(session, tid, update.address_space, &sharers, error);

    if (ok)
        update.address_space = session_update(session, &update);
    /* One may have called exec just before it was held. */
    VEC_EACH (sharer, &sharers)
        if (ok && proc_shares_memory(tid, *sharer))
            hold(session, *sharer, update.address_space);
    VEC_FREE(&sharers);
    return ok;
}

/* Returns how many processes it added to `tried`. */
static size_t take_new_processes(struct session *session, pid_list *tried)
{
    pid_list processes = {0};
    size_t before = tried->count;

    proc_trees(&session->named, &processes);
    VEC_EACH (pid, &processes) {
        bool is_sdtkit = *pid == getpid() || *pid == getppid();
        AUTO_ERROR refusal = {0};

        if (is_sdtkit || pid_list_has(tried, *pid) || is_ours(*pid) || proc_has_ended(*pid))
            continue;
        VEC_PUSH(tried, *pid);
        if (!set_breakpoints(session, *pid, &refusal) && !proc_has_exited(*pid))
            untraced_add(&session->untraced, *pid, NULL,
                         "it is another user's, or a debugger or another tracer has it");
    }
    VEC_FREE(&processes);
    return tried->count - before;
}

static bool attach_by_ptrace(struct session *session, struct error *error)
{
    pid_t first = *session->named.items;
    pid_list tried = {0};
    struct proc_status status;

    /* A refusal must come before any breakpoint is set. */
    errno = EPERM;
    VEC_EACH (pid, &session->named)
        if (proc_status(*pid, &status) && status.tracer)
            return refuse(*pid, error);
    if (!set_breakpoints(session, first, error))
        return false;

    /* A process may start children until it is held. One that we cannot hold may never stop. */
    VEC_PUSH(&tried, first);
    for (int pass = 0; pass < MAX_PASSES && take_new_processes(session, &tried);)
        pass++;
    VEC_FREE(&tried);
    return true;
}

bool session_attach(struct session *session, const struct watch_options *options,
                    struct error *error)
{
    struct uprobes_settings settings = {
        .pids = &session->named,
        .objects = &session->objects,
        .untraced = &session->untraced,
        /* ptrace would add its stops to the kernel's events, so then uprobes are always better. */
        .needs_sites = !session->observer.drain,
        .has_chosen_probes = options->probes.count > 0,
        .hit = session->observer.hit,
        .context = session->observer.context,
        .consumer = &session->channels.consumer,
    };

    session->is_attached = true;
    session->tracees.is_attached = true;
    if (!options->only_traps)
        session->uprobes = uprobes_attach(&settings);
    return session->uprobes || attach_by_ptrace(session, error);
}
