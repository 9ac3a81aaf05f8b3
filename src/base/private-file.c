#include "base/private-file.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
static struct staged_file staged;

static void remove_and_die(int number)
{
    if (staged.temporary)
        unlink(staged.temporary);
    raise(number);
}

/* A signal that is ignored stays so. */
static void catch_signals(struct sigaction *before)
{
    const struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = SA_RESETHAND};

    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &before[i]);
        if (before[i].sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

static bool write_and_close(FILE *stream, const char *path, stream_writer *writer, void *context,
                            struct error *error)
{
    if (!stream)
        return error_errno(error, path, "open");

    bool ok = writer(context, stream, error) &&
              ((fflush(stream) == 0 && !ferror(stream)) || error_errno(error, path, "write"));
    return fclose(stream) == 0 ? ok : ok && error_errno(error, path, "write");
}

bool private_file_write(const char *path, stream_writer *writer, void *context, struct error *error)
{
    struct sigaction actions[COUNT_OF(fatal_signals)];
    struct stat status;
    sigset_t all, mask;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(fopen(path, "we"), path, writer, context, error);

    /* The handler must not see `staged` while it changes. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    catch_signals(actions);

    int fd = file_stage_open(&staged, path, error);
    sigprocmask(SIG_SETMASK, &mask, NULL);

    bool ok = fd >= 0 && write_and_close(fdopen(fd, "w"), path, writer, context, error);
    sigprocmask(SIG_BLOCK, &all, NULL);
    ok = ok && file_commit(&staged, error);
    file_discard(&staged);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &actions[i], NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return ok;
}
