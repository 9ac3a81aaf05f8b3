/*
 * usage: server WORKERS
 * Starts two workers, says that it is ready, and goes on starting them until there is a file named
 * "stop". Then each worker fires its probes once, as do ten new grandchildren at once. Prints how
 * many processes fired, and in how many a semaphore was raised.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

static int gate[2];

static void *fire(void *unused)
{
    APP_HANDLER(getpid());
    if (APP_TEXT_ENABLED())
        APP_TEXT("guarded");
    return unused;
}

static void start_worker(void)
{
    pthread_t thread;
    char byte;

    if (fork())
        return;
    close(gate[1]);
    if (read(gate[0], &byte, 1) != 0 || pthread_create(&thread, NULL, fire, NULL))
        abort();
    pthread_join(thread, NULL);
    _exit(APP_TEXT_ENABLED() != 0);
}

static void start_grandchild(void)
{
    int status;

    if (fork())
        return;
    if (fork()) {
        wait(&status);
        _exit(status != 0);
    }
    fire(NULL);
    _exit(APP_TEXT_ENABLED() != 0);
}

int main(int argc, char **argv)
{
    int count = 0, enabled = 0, status;

    if (argc != 2 || pipe(gate) != 0)
        return 2;
    for (; count < 2; count++)
        start_worker();
    fclose(fopen("ready", "w"));
    for (int tick = 0; access("stop", F_OK) != 0; tick++) {
        APP_TICK(tick, -tick);
        if (count < atoi(argv[1])) {
            start_worker();
            count++;
        }
        usleep(2000);
    }
    for (int i = 0; i < 10; i++, count++)
        start_grandchild();
    close(gate[1]);
    while (wait(&status) > 0)
        enabled += status != 0;
    printf("%d fired, %d enabled\n", count, enabled);
    return 0;
}
