// Threads throw through probed frames. Prints what they caught and destroyed.
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <thread>
#include <vector>

#include "app.h"

static std::atomic<long> destroyed, caught;

struct Guard {
    int depth;
    ~Guard()
    {
        APP_HANDLER(depth);
        destroyed++;
    }
};

__attribute__((noinline)) static void descend(int depth, int round)
{
    Guard guard{depth};

    APP_TICK(depth, round);
    if (depth == 0)
        throw std::runtime_error("bottom");
    descend(depth - 1, round);
}

static void work()
{
    for (int round = 0; round < 250; round++) {
        try {
            descend(3, round);
        } catch (const std::exception &error) {
            APP_TEXT(error.what());
            caught++;
        }
    }
}

int main()
{
    std::vector<std::thread> threads;

    for (int i = 0; i < 4; i++)
        threads.emplace_back(work);
    for (auto &thread : threads)
        thread.join();
    std::printf("%ld %ld\n", caught.load(), destroyed.load());
}
