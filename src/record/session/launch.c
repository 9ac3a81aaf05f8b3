/* Begins a session by running a command. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/process/privileges.h"
#include "record/ptrace/tracees.h"
#include "record/session/guardian.h"
#include "record/session/session.h"
#include "record/session/state.h"

/* Returns errno, as execve() would set it. */
static int check_program(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return errno;
    return S_ISREG(status.st_mode) ? 0 : EACCES;
}

/* Searches as execvp() will. Returns NULL, with errno, if there is none. */
static char *find_program(const char *name)
{
    const char *directories = getenv("PATH");
    int failure = ENOENT;

    if (strchr(name, '/') || !*name)
        directories = "";
    for (const char *at = directories ? directories : "/bin:/usr/bin", *end;; at = end + 1) {
        end = strchrnul(at, ':');

        char *path = xasprintf("%.*s%s%s", (int)(end - at), at, end > at ? "/" : "", name);
        int result = check_program(path);
        if (!result)
            return path;
        free(path);
        failure = result == EACCES ? EACCES : failure;
        if (!*end)
            break;
    }
    errno = failure;
    return NULL;
}

static int failure_status(int number)
{
    return number == ENOENT ? 127 : 126;
}

bool session_can_launch(struct session *session, const struct watch_options *options,
                        struct error *error)
{
    const char *name = options->command[0];

    if (options->user && !user_can_become(options->user, error))
        return false;

    AUTO_FREE char *path = find_program(name);
    if (!path)
        session->status = W_EXITCODE(failure_status(errno), 0);
    return path || error_errno(error, name, "run it");
}

static _Noreturn void run_command(const struct watch_options *options, int go, int failure)
{
    char byte;

    if (read(go, &byte, 1) == 1 && (!options->user || user_become(options->user))) {
        if (options->diverts_output)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        guardian_restore_signals();
        execvp(options->command[0], options->command);
    }

    int number = errno;
    _exit(write(failure, &number, sizeof number) > 0 ? failure_status(number) : 1);
}

bool session_launch(struct session *session, const struct watch_options *options,
                    struct error *error)
{
    const char *name = options->command[0];
    AUTO_FREE char *path = find_program(name);
    int go[2], failure[2];

    /* Daemons stay our descendants, as Yama requires of what we trace. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!path || pipe2(go, O_CLOEXEC) != 0 || pipe2(failure, O_CLOEXEC | O_NONBLOCK) != 0 ||
        (session->pid = fork()) < 0)
        return error_errno(error, name, "run it");
    if (!session->pid) {
        close(go[1]);
        run_command(options, go[0], failure[1]);
    }
    close(go[0]);
    close(failure[1]);
    session->launch_pipe = failure[0];
    session->command = name;

    AUTO_CLOSE start = go[1];
    if (gains_privileges(path)) {
        untraced_add(&session->untraced, session->pid, basename(name), PRIVILEGED_REASON);
    } else if (!tracees_follow(&session->tracees, session->pid)) {
        error_errno(error, name, "trace it");
        return error_hint(error, "ptrace must be allowed (see kernel.yama.ptrace_scope and the "
                                 "container's seccomp profile), and not in use by strace -f");
    }
    return write(start, "", 1) == 1 || error_errno(error, name, "run it");
}
