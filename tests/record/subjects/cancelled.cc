// Cancels threads asynchronously while they do little but fire a probe.
#include <atomic>
#include <cstdio>
#include <pthread.h>
#include <unistd.h>

#include "app.h"

static std::atomic<int> destroyed, started;

struct guard {
    ~guard()
    {
        destroyed++;
    }
};

static void fire()
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
    started++;
    for (int i = 0;; i++)
        APP_TICK(i, -i);
}

static void *run(void *)
{
    // The compiler must not see that it cannot throw.
    void (*volatile function)() = fire;
    guard guard;

    function();
    return nullptr;
}

int main()
{
    for (int i = 0; i < 30; i++) {
        pthread_t thread;

        pthread_create(&thread, nullptr, run, nullptr);
        while (started == i)
            usleep(100);
        pthread_cancel(thread);
        pthread_join(thread, nullptr);
    }
    printf("%d destructors\n", destroyed.load());
}
