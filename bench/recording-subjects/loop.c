/* usage: loop THREADS EVENTS. Prints the nanoseconds that each of a thread's events took. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef WITH_LTTNG
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng-loop.h"
#define LOOP_STEP(first, second) lttng_ust_tracepoint(loop, step, first, second)
#else
#include "loop.h"
#endif

static int events;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static void *run(void *unused)
{
    for (int i = 0, count = events; i < count; i++)
        LOOP_STEP(i, count - i);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[64];
    int count = argc == 3 ? atoi(argv[1]) : 0;

    if (count < 1 || count > 64)
        return 2;
    events = atoi(argv[2]);

    double start = now();
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, run, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%.2f\n", (now() - start) / events);
    return 0;
}
