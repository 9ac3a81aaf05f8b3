#include "viewer/desktop.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);

    return value && *value;
}

/* The browser must not hold our pipes open, nor die with our terminal. */
static int spawn_apart(char *const *words)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t pid;

    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    int failure = posix_spawnp(&pid, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool desktop_open(const char *path, struct error *error)
{
    /* A relative path could be taken for an option or a URL. */
    AUTO_FREE char *absolute = realpath(path, NULL);
    char program[] = "xdg-open";
    struct stat status;

    if (!(is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) || !absolute ||
        stat(absolute, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    errno = spawn_apart((char *const[]){program, absolute, NULL});
    return !errno || error_errno(error, path, "run xdg-open");
}
