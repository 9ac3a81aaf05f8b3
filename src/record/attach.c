/* Begins a session with a process that is already running. */
#include <errno.h>
#include <unistd.h>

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

bool session_attach(struct session *session, pid_t pid, bool may_use_uprobes, struct error *error)
{
    const struct layout *empty = layouts_get(&session->layouts, 0);
    struct proc_status status;

    if (!proc_status(pid, &status))
        return refuse(pid, error);
    session->pid = status.pid;
    session->is_attached = true;
    if (may_use_uprobes && uprobes_attach(session))
        return true;
    if (!tracees_hold(session, session->pid, empty))
        return refuse(pid, error);
    layout_update(session, &(struct update){pid, session->pid, empty, NULL, true});
    return true;
}
