#include "base/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

void command_add(struct command *command, const char *word)
{
    VEC_PUSH(&command->words, xstrdup(word));
}

void command_add_each(struct command *command, const char *prefix, const string_list *values)
{
    VEC_EACH (value, values)
        VEC_PUSH(&command->words, xasprintf("%s%s", prefix, *value));
}

void command_add_path(struct command *command, const char *path)
{
    VEC_PUSH(&command->words, xasprintf("%s%s", *path == '-' || *path == '@' ? "./" : "", path));
}

/* `quote` is the one that is open, or 0. */
static bool is_escape(const char *c, char quote)
{
    if (*c != '\\' || !c[1])
        return false;
    if (quote == '"')
        return c[1] == '"' || c[1] == '\\';
    return !quote;
}

/* Returns the end of the word, or NULL if a quote stays open. */
static const char *read_word(const char *c, struct buf *word)
{
    char quote = '\0';

    for (; *c && (quote || !strchr(" \t\r\n", *c)); c++) {
        if (is_escape(c, quote)) {
            if (c[1] == '\n' || c[1] == '\r')
                return c + 1;
            buf_putc(word, *++c);
        } else if (*c == quote) {
            quote = '\0';
        } else if (!quote && (*c == '"' || *c == '\'')) {
            quote = *c;
        } else {
            buf_putc(word, *c);
        }
    }
    return quote ? NULL : c;
}

bool command_add_words(struct command *command, const char *text)
{
    for (const char *c = text; *(c += strspn(c, " \t\r\n"));) {
        AUTO_BUF word = {0};

        if (!(c = read_word(c, &word)))
            return false;
        if (word.length)
            command_add(command, word.data);
    }
    return true;
}

bool command_add_variable(struct command *command, const char *name, const char *fallback,
                          struct error *error)
{
    const char *value = getenv(name);
    size_t count = command->words.count;

    if (value && !command_add_words(command, value))
        return error_set(error, NULL, "the variable %s has a quote that is not closed", name);
    if (command->words.count == count && fallback)
        command_add(command, fallback);
    return true;
}

/* A file in memory, since with a pipe both processes could wait for each other. Returns -1 on
 * failure. */
static int open_input(const struct buf *input)
{
    int fd = memfd_create("input", MFD_CLOEXEC);

    if (fd >= 0 && pwrite(fd, buf_text(input), input->length, 0) != (ssize_t)input->length) {
        close(fd);
        return -1;
    }
    return fd;
}

/* Returns the process's id, or -1 with errno set. */
static pid_t start(struct command *command, const struct buf *input, int output_fd)
{
    int input_fd = input ? open_input(input) : STDIN_FILENO;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    pid_t pid;

    if (input_fd < 0)
        return -1;
    VEC_PUSH(&command->words, NULL);
    posix_spawn_file_actions_init(&actions);
    if (input)
        posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    /* The caller may have blocked signals until it has cleaned up. The child must still get them.
     */
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    char **words = command->words.items;
    int failure = posix_spawnp(&pid, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (input)
        close(input_fd);
    errno = failure;
    return failure ? -1 : pid;
}

bool command_run(struct command *command, const char *place, const struct buf *input,
                 struct buf *output, size_t limit, struct error *error)
{
    const char *program = command->words.items[0];
    int pipe_ends[2], status;

    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        return error_errno(error, place, "make a pipe");

    /* If our caller left this signal ignored, the program's status would be thrown away. */
    struct sigaction before;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before);

    pid_t pid = start(command, input, pipe_ends[1]);
    if (pid < 0)
        error_set(error, place, "cannot run '%s': %s", program, strerror(errno));
    close(pipe_ends[1]);

    bool ok = pid >= 0 && file_read_fd(pipe_ends[0], place, limit, output, error);
    close(pipe_ends[0]);

    bool has_succeeded = pid >= 0 && waitpid(pid, &status, 0) >= 0 && status == 0;
    if (ok && !has_succeeded)
        ok = error_set(error, place, "'%s' failed", program);
    sigaction(SIGCHLD, &before, NULL);
    return ok;
}

void command_free(struct command *command)
{
    VEC_EACH (word, &command->words)
        free(*word);
    VEC_FREE(&command->words);
}
