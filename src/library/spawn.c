#include "library/spawn.h"

#include <errno.h>
#include <sdtkit/sdtkit.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "library/collection.h"
#include "library/failure.h"

enum {
    MAX_MESSAGE_SIZE = 1024
};

/* A set-user-ID program must not trust $SDTKIT or $PATH. */
static const char *find_sdtkit(void)
{
    static const char installed[] = BINDIR "/sdtkit";
    const char *chosen = secure_getenv("SDTKIT");

    if (chosen && *chosen)
        return chosen;
    return getauxval(AT_SECURE) || access(installed, X_OK) == 0 ? installed : "sdtkit";
}

/* Returns an errno value. */
static int run(pid_t *pid, const char *const *words, int output)
{
    static char *const no_environment[] = {NULL};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);

    if (error)
        return error;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && !error; fd++)
        error = posix_spawn_file_actions_adddup2(&actions, output, fd);
    if (!error)
        error = posix_spawnp(pid, words[0], &actions, NULL, (char *const *)words,
                             getauxval(AT_SECURE) ? no_environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void read_line(int fd, char *line)
{
    size_t length = 0;

    while (length < MAX_MESSAGE_SIZE - 1 && !memchr(line, '\n', length)) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, line + length, MAX_MESSAGE_SIZE - 1 - length));

        if (got <= 0)
            break;
        length += got;
    }
    line[length] = '\0';
    line[strcspn(line, "\n")] = '\0';
}

/* The collector's first line is the id of the control block, or else why it failed. */
static int greet(int fd, int (*attach)(int control_segment))
{
    char line[MAX_MESSAGE_SIZE], *end;

    read_line(fd, line);
    if (!*line)
        return failure_set(-EIO, "the collector ended without an answer");

    long segment = strtol(line, &end, 10);
    return *end ? failure_set(-EIO, line) : attach((int)segment);
}

int collector_spawn(const char *path, unsigned flags, int (*attach)(int control_segment))
{
    const char *words[] = {find_sdtkit(),
                           "collect",
                           COLLECTION_VERSION,
                           flags & SDTKIT_TRACE_REPLACE ? "replace" : "create",
                           flags & SDTKIT_TRACE_DISCARD ? "discard" : "wait",
                           path,
                           NULL};
    int ends[2] = {-1, -1};
    pid_t pid = 0;
    int result = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                     ? -errno
                     : -run(&pid, words, ends[1]);

    close(ends[1]);
    if (result) {
        char message[MAX_MESSAGE_SIZE];

        snprintf(message, sizeof message, "cannot run %s: %s", words[0], strerror(-result));
        failure_set(result, message);
    } else {
        /* The collector forks and exits at once, so the program's own wait() never finds it. */
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
        result = greet(ends[0], attach);
        shutdown(ends[0], SHUT_RDWR);
    }
    close(ends[0]);
    return result;
}
