/*
 * usage: follow COMMAND [ARGUMENT]...
 *
 * Follows the command's forks and execs with ptrace, and does nothing at any of them.
 */
#include <signal.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    long options = PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    pid_t command = argc > 1 ? fork() : -1;
    int status;

    if (!command) {
        raise(SIGSTOP);
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    if (command < 0 || waitpid(command, NULL, WUNTRACED) < 0 ||
        ptrace(PTRACE_SEIZE, command, NULL, options) != 0 || kill(command, SIGCONT) != 0)
        return 2;
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        if (WIFSTOPPED(status))
            ptrace(PTRACE_CONT, pid, NULL, (long)(status >> 16 ? 0 : WSTOPSIG(status)));
        else if (pid == command)
            return status != 0;
    }
    return 2;
}
