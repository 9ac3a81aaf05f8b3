/* usage: waits ignored|endless|handled|stopped   Says how a wait ends while signals rain on it. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

static void handle(int signal)
{
    (void)signal;
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    int is_endless = !strcmp(how, "endless"), poll = epoll_create1(0), ends[2];
    struct epoll_event event = {.events = EPOLLIN};
    pid_t parent = getpid(), child;

    signal(SIGUSR1, strcmp(how, "handled") ? SIG_IGN : handle);
    if (pipe(ends) || epoll_ctl(poll, EPOLL_CTL_ADD, ends[0], &event))
        return 1;
    if (!(child = fork())) {
        for (int i = 0; !kill(parent, SIGWINCH) && !kill(parent, SIGUSR1); i++) {
            usleep(10000);
            if (!strcmp(how, "stopped") && !kill(parent, SIGSTOP) && !usleep(100000))
                kill(parent, SIGCONT);
            if (is_endless && i == 20 && write(ends[1], "", 1) < 0)
                break;
        }
        return 0;
    }

    int result = epoll_wait(poll, &event, 1,
                            is_endless               ? -1
                            : strcmp(how, "ignored") ? 20000
                                                     : 300);
    printf("%d %s\n", result, result < 0 && errno == EINTR ? "EINTR" : "returned");
    kill(child, SIGKILL);
    kill(parent, SIGCONT);
    return wait(NULL) < 0;
}
