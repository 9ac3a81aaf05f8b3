/* usage: shop STEP...   Takes the steps in main(), which fire the probes of shop.d. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shop.h"

enum {
    ROUNDS = 4,
    ROUND_LENGTH = 10000,
};

static int next_id;

static void request(const char *name, int microseconds)
{
    int id = next_id++;

    SHOP_REQUEST_START(id, name);
    if (microseconds)
        usleep(microseconds);
    SHOP_REQUEST_DONE(id);
}

/*
 * A round does not fit in a buffer of 128K, so the recorder must run in each. A pause is longer
 * than its tick. So however loaded the machine is, a small ring drops what came before a flood.
 */
static void flood(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < ROUND_LENGTH; i++)
            request(i % 4 ? "tea" : "cake", 0);
        usleep(55000);
    }
}

static void wait_for(const char *file)
{
    while (access(file, F_OK) != 0)
        usleep(5000);
}

static void *end_job(void *unused)
{
    SHOP_JOB_DONE(7);
    return unused;
}

static void *count_up(void *unused)
{
    for (int id = 0; id < 100000; id++)
        SHOP_ERROR(id);
    return unused;
}

static void in_threads(int count, void *(*work)(void *))
{
    pthread_t threads[count];

    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *leave_span_open(void *unused)
{
    SHOP_BATCH_START();
    return unused;
}

static void overlap_until(const char *file)
{
    SHOP_TASK_START(0);
    for (int id = 0; access(file, F_OK) != 0; id++) {
        SHOP_TASK_START(id + 1);
        SHOP_TASK_DONE(id);
        usleep(500);
    }
}

static void crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    raise(SIGSEGV);
}

int main(int argc, char **argv)
{
    for (char **step = argv + 1; step < argv + argc; step++) {
        if (!strcmp(*step, "flood")) {
            flood();
        } else if (!strcmp(*step, "million")) {
            for (int i = 0; i < 1000000; i++)
                request("tea", 0);
        } else if (!strcmp(*step, "slow")) {
            request("feast", 1000 * atoi(*++step));
        } else if (!strcmp(*step, "begin")) {
            SHOP_BATCH_START();
            SHOP_JOB_START(7);
        } else if (!strcmp(*step, "end")) {
            SHOP_BATCH_DONE();
            in_threads(1, end_job);
        } else if (!strcmp(*step, "error")) {
            SHOP_ERROR(42);
        } else if (!strcmp(*step, "threads")) {
            in_threads(3, count_up);
        } else if (!strcmp(*step, "leave-open")) {
            in_threads(1, leave_span_open);
        } else if (!strcmp(*step, "churn")) {
            for (int i = atoi(*++step); i > 0; i--)
                in_threads(1, leave_span_open);
        } else if (!strcmp(*step, "overlap")) {
            overlap_until(*++step);
        } else if (!strcmp(*step, "touch")) {
            fclose(fopen(*++step, "w"));
        } else if (!strcmp(*step, "wait")) {
            wait_for(*++step);
        } else if (!strcmp(*step, "crash")) {
            crash();
        } else if (!strcmp(*step, "worker") || !strcmp(*step, "unwatched-worker")) {
            /* The child takes the steps up to "crash", and the parent then takes the rest. */
            if (fork() == 0)
                continue;
            if (!strcmp(*step, "worker"))
                wait(NULL);
            while (strcmp(*step, "crash") != 0)
                step++;
        } else {
            abort();
        }
    }
    return 0;
}
