#include "trace/text/meanings.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/wait.h>

#include "base/text.h"
#include "trace/kernel.h"

enum meaning meaning_of(const struct trace_class *class, size_t field)
{
    enum kernel_event kind = kernel_event_of(class);
    const char *name = class->fields[field].name;

    if (kind == NOT_A_KERNEL_EVENT || class->fields[field].type > TRACE_S64)
        return MEANS_NOTHING;
    if (kind == KERNEL_SYSCALL_EXIT && field == 0)
        return MEANS_RESULT;
    if (kind == KERNEL_EXIT && field == 0)
        return MEANS_STATUS;
    if (text_ends_with(name, "_pid") || text_ends_with(name, "_tid"))
        return MEANS_TASK;
    if (text_starts_with(name, "dirfd"))
        return MEANS_DIRECTORY;
    if (!strcmp(name, "wait"))
        return MEANS_WAIT;
    if (!strcmp(name, "signal"))
        return MEANS_SIGNAL;
    return MEANS_NOTHING;
}

const char *syscall_error_name(int64_t result)
{
    /* A tracer sees these errors but a program never does, so the C library cannot name them. */
    static const char *const restarts[] = {"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", NULL,
                                           "ERESTART_RESTARTBLOCK"};
    const int first_restart = 512, error = kernel_syscall_errno(result);

    if (error >= first_restart && error - first_restart < (int)COUNT_OF(restarts))
        return restarts[error - first_restart];
    return error ? strerrorname_np(error) : NULL;
}

static const char *name_wait(uint64_t wait)
{
    static const char *const names[] = {
        [KERNEL_WAITS_FOR_CPU] = "cpu", [KERNEL_SLEEPS] = "asleep",
        [KERNEL_WAITS_FOR_IO] = "io",   [KERNEL_BLOCKS] = "blocked",
        [KERNEL_STOPS] = "stopped",     [KERNEL_DIES] = "dead",
        [KERNEL_WAITS] = "other",       [KERNEL_WAITS_FOR_RECORDER] = "recorder",
    };

    return wait < COUNT_OF(names) ? names[wait] : NULL;
}

static bool put_name(struct buf *out, const char *prefix, const char *name)
{
    if (name) {
        buf_puts(out, prefix);
        buf_puts(out, name);
    }
    return name;
}

static bool put_signal(struct buf *out, int64_t number)
{
    return number > 0 && number <= INT_MAX && put_name(out, "SIG", sigabbrev_np((int)number));
}

static bool put_status(struct buf *out, int status)
{
    if (status < 0)
        return put_name(out, "", "unknown");
    if (!WIFEXITED(status))
        return put_signal(out, WTERMSIG(status));
    buf_printf(out, "exit %d", WEXITSTATUS(status));
    return true;
}

bool meaning_put(struct buf *out, enum meaning meaning, int64_t number)
{
    switch (meaning) {
    case MEANS_WAIT:
        return put_name(out, "", name_wait(number));
    case MEANS_RESULT:
        return put_name(out, "-", syscall_error_name(number));
    case MEANS_SIGNAL:
        return put_signal(out, number);
    case MEANS_STATUS:
        return put_status(out, (int)number);
    case MEANS_DIRECTORY:
        return number == AT_FDCWD && put_name(out, "", "AT_FDCWD");
    case MEANS_TASK:
        return number == KERNEL_HIDDEN_THREAD && put_name(out, "", "?");
    default:
        return false;
    }
}
