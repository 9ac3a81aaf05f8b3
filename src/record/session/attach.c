/* Begins a session with a process that is already running. */
#include <errno.h>
#include <unistd.h>

#include "record/ptrace/tracees.h"
#include "record/session/session.h"
#include "record/session/state.h"
#include "record/uprobes/uprobes.h"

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

bool session_can_attach(pid_t pid, struct error *error)
{
    AUTO_CLOSE memory = memory_open(pid);

    return memory >= 0 || refuse(pid, error);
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
        if (!ok || *pid == session->pid || !proc_shares_memory(tid, *pid) || is_ours(*pid))
            continue;
        if (hold(session, *pid, empty))
            VEC_PUSH(held, *pid);
        else
            ok = proc_has_exited(*pid) || refuse(*pid, error);
    }
    VEC_FREE(&all);
    return ok;
}

static bool set_breakpoints(struct session *session, pid_t tid, struct error *error)
{
    struct update update = {tid, session->pid, address_spaces_get(&session->address_spaces, 0),
                            NULL, true};
    pid_list sharers = {0};
    bool ok = (hold(session, session->pid, update.address_space) || refuse(tid, error)) &&
              hold_sharers(session, tid, update.address_space, &sharers, error);

    if (ok)
        update.address_space = session_update(session, &update);
    /* One may have called exec just before it was held. */
    VEC_EACH (pid, &sharers)
        if (ok && proc_shares_memory(tid, *pid))
            hold(session, *pid, update.address_space);
    VEC_FREE(&sharers);
    return ok;
}

/* With breakpoints, the children that were made since attaching are ours already. */
static void note_descendants(struct session *session)
{
    pid_list descendants = {0};
    struct proc_status status;

    proc_descendants(session->pid, &descendants);
    VEC_EACH (pid, &descendants) {
        bool is_sdtkit = *pid == getpid() || *pid == getppid();

        if (!is_sdtkit && proc_status(*pid, &status) && status.state != 'Z' && !is_ours(*pid))
            untraced_add(&session->untraced, *pid, status.name,
                         "it was already running, and --pid does not attach to a process's "
                         "existing children");
    }
    VEC_FREE(&descendants);
}

bool session_attach(struct session *session, pid_t pid, bool may_use_uprobes, struct error *error)
{
    struct proc_status status;

    if (!proc_status(pid, &status))
        return refuse(pid, error);
    session->pid = status.pid;
    session->is_attached = true;
    session->tracees.is_attached = true;

    struct uprobes_settings settings = {
        .pid = session->pid,
        .objects = &session->objects,
        /* ptrace would add its stops to the kernel's events, so then uprobes are always better. */
        .needs_sites = !session->observer.drain,
        .hit = session->observer.hit,
        .context = session->observer.context,
        .consumer = &session->rings.consumer,
    };
    if (may_use_uprobes)
        session->uprobes = uprobes_attach(&settings);
    if (!session->uprobes && !set_breakpoints(session, pid, error))
        return false;
    note_descendants(session);
    return true;
}
