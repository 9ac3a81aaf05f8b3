/*
 * The main thread waits for signals that are sent to the process, while other threads fire probes.
 * Prints each wait that its signal did not end, and each signal that came with the wrong cause.
 */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

static volatile pid_t sender, taker;

static void note(int number, siginfo_t *cause, void *context)
{
    (void)number, (void)context;
    sender = cause->si_code == SI_USER ? cause->si_pid : -1;
    taker = gettid();
}

static void *work(void *unused)
{
    for (;;)
        APP_TICK(0, 0);
    return unused;
}

/* The parent sleeps nowhere but in its wait. */
static void signal_when_asleep(void)
{
    char path[64], line[512] = "";

    snprintf(path, sizeof path, "/proc/%d/stat", getppid());
    do {
        usleep(2000);

        FILE *file = fopen(path, "r");
        if (!file || !fgets(line, sizeof line, file))
            _exit(1);
        fclose(file);
    } while (!strstr(line, ") S "));
    _exit(kill(getppid(), SIGTERM));
}

int main(void)
{
    int events = epoll_create1(0);
    pthread_t thread;

    sigaction(SIGTERM, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO}, NULL);
    for (int i = 0; i < 2; i++)
        pthread_create(&thread, NULL, work, NULL);
    for (int i = 0; i < 40; i++) {
        pid_t child = fork();

        if (!child)
            signal_when_asleep();
        if (!(i % 2 ? poll(NULL, 0, 10000)
                    : epoll_wait(events, &(struct epoll_event){0}, 1, 10000)))
            return printf("wait %d went on\n", i);
        if (sender != child || taker != getpid())
            return printf("signal %d went from %d to %d\n", i, sender, taker);
        waitpid(child, NULL, 0);
    }
    return 0;
}
