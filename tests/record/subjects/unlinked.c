/*
 * usage: unlinked [STEP]... [PROGRAM ARGUMENT...]
 *
 * It is built as a static program, with glibc and with musl. The steps are in main().
 */
#define _GNU_SOURCE
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* musl comes without the kernel's headers. */
enum {
    LOAD_WORD = 0x20,
    JUMP_IF_EQUAL = 0x15,
    RETURN = 0x06,
    ALLOW = 0x7fff0000,
    FILTER_MODE = 2,
    SET_FILTER = 1,
};

static void show_tracer(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];

    while (fgets(line, sizeof line, status))
        if (!strncmp(line, "TracerPid:", 10))
            puts(atoi(line + 10) ? "traced" : "free");
    fclose(status);
}

/* A child ends once the pipe has data, and only then does another start to empty it. */
static void write_while_child_exits(void)
{
    static char bytes[1 << 20];
    int data[2], ended[2];

    if (pipe(data) || pipe(ended))
        exit(2);
    if (!fork())
        _exit(read(data[0], bytes, 1) != 1);
    close(ended[1]);
    if (!fork()) {
        close(data[1]);
        if (read(ended[0], bytes, 1) == 0)
            usleep(50 * 1000); /* for its SIGCHLD to arrive */
        while (read(data[0], bytes, sizeof bytes) > 0)
            continue;
        _exit(0);
    }
    printf("%zd\n", write(data[1], bytes, sizeof bytes));
    close(data[1]);
    while (wait(NULL) > 0)
        continue;
}

/* Installs a filter that kills for faccessat(), which the agent would call before an exec. */
static void confine(int by_prctl)
{
    struct step {
        unsigned short code;
        unsigned char if_true, if_false;
        unsigned value;
    } steps[] = {{LOAD_WORD, 0, 0, 0},
                 {JUMP_IF_EQUAL, 0, 1, SYS_faccessat},
                 {RETURN, 0, 0, 0},
                 {RETURN, 0, 0, ALLOW}};
    struct {
        unsigned short count;
        struct step *steps;
    } filter = {4, steps};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        (by_prctl ? prctl(PR_SET_SECCOMP, FILTER_MODE, &filter)
                  : syscall(SYS_seccomp, SET_FILTER, 0, &filter)))
        exit(2);
}

int main(int argc, char **argv)
{
    pid_t child;

    setbuf(stdout, NULL);
    for (char **step = argv + 1; step < argv + argc; step++) {
        char **command = step + 1;

        if (!strcmp(*step, "tracer"))
            show_tracer();
        else if (!strcmp(*step, "write"))
            write_while_child_exits();
        else if (!strcmp(*step, "prctl") || !strcmp(*step, "seccomp"))
            confine(**step == 'p');
        else if (!strcmp(*step, "fail") && execv("/", command))
            perror("exec");
        else if (!strcmp(*step, "execv"))
            return execv(*command, command);
        else if (!strcmp(*step, "syscall"))
            return (int)syscall(SYS_execve, *command, command, environ);
        else if (!strcmp(*step, "fexecve"))
            return fexecve(fileno(fopen(*command, "r")), command, environ);
        else if (!strcmp(*step, "spawn"))
            return posix_spawn(&child, *command, NULL, NULL, command, environ) || wait(NULL) < 0;
    }
    return 0;
}
