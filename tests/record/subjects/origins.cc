// Passes pointers to probes, and throws from a known depth. The first argument says which.
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>

#include "origins.h"

#define OWN_FRAME __attribute__((noipa))

extern "C" {
long table[4] = {1};
char zeroed[1 << 20];
void on_read()
{
}
void on_write()
{
    table[0]++;
}
}

namespace shop
{
struct sold_out {
};

OWN_FRAME void take(int count)
{
    if (count)
        throw sold_out();
    throw std::runtime_error("none");
}

// Its frame is larger than the first copy of the stack.
OWN_FRAME void order(int count)
{
    volatile char padding[100000];

    padding[0] = 0;
    take(count);
    padding[1] = padding[0];
}
} // namespace shop

static void throw_both()
{
    for (int count = 0; count < 2; count++) {
        try {
            shop::order(count);
        } catch (...) {
        }
    }
}

extern "C" OWN_FRAME void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        ORIGINS_BOTTOM("mine");
    table[1]++;
}

static void handle(void *what)
{
    ORIGINS_HANDLE_START(what);
    ORIGINS_HANDLE_DONE();
}

static void pass_pointers()
{
    void *pointers[] = {(void *)on_read,  (void *)on_write, (void *)on_read, &table[2],
                        &zeroed[0xfffff], (void *)getppid,  (void *)16,      nullptr};

    for (void *each : pointers)
        handle(each);
}

// The libraries take turns at one address.
static void load_each(char **paths)
{
    for (; paths[0]; paths += 2) {
        void *library = dlopen(paths[0], RTLD_NOW);

        handle(dlsym(library, paths[1]));
        dlclose(library);
    }
}

// The process that loaded the files has long ended when a worker fires, and the worker ends at
// once.
static void serve_once()
{
    if (fork() != 0)
        _exit(0);
    usleep(300000);
    if (fork() == 0)
        pass_pointers();
}

int main(int, char **words)
{
    if (!strcmp(words[1], "throw"))
        throw_both();
    if (!strcmp(words[1], "descend"))
        descend(atoi(words[2]));
    if (!strcmp(words[1], "pointers"))
        pass_pointers();
    if (!strcmp(words[1], "load"))
        load_each(words + 2);
    if (!strcmp(words[1], "child") && fork() == 0)
        pass_pointers();
    if (!strcmp(words[1], "daemon"))
        serve_once();
    while (!strcmp(words[1], "wait") && access("stop", F_OK) != 0) {
        handle((void *)on_read);
        usleep(1000);
    }
    while (wait(nullptr) > 0)
        continue;
    return 0;
}
