/*
 * usage: crowded LIBRARY   where that is built from this file too
 *
 * Loads it while threads that block SIGTRAP reach a site with no room for a jump.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define SDTKIT_USE_SYS_SDT_H
#include "app.h"

static volatile int must_stop, started;

static void handle(int number)
{
    APP_TICK(number, 0);
    puts("caught");
}

static void *work(void *unused)
{
    sigset_t mask;

    sigemptyset(&mask);
    sigaddset(&mask, SIGTRAP);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    __atomic_add_fetch(&started, 1, __ATOMIC_SEQ_CST);
    while (!must_stop) {
        APP_RARE();
        APP_CONSTRUCTOR();
    }
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    if (!sigismember(&mask, SIGTRAP))
        puts("a worker has lost its mask");
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t workers[3];

    signal(SIGTRAP, handle);
    for (int i = 0; i < 3; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    while (started < 3)
        usleep(1000);
    if (argc != 2 || !dlopen(argv[1], RTLD_NOW))
        return 2;
    must_stop = 1;
    for (int i = 0; i < 3; i++)
        pthread_join(workers[i], NULL);
    return raise(SIGTRAP);
}
