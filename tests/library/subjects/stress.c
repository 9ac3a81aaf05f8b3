/*
 * Threads fire while others connect, disconnect, switch, list, load and unload. Prints how many
 * times app:step was hit, which is what the trace must hold.
 */
#include <dlfcn.h>
#include <pthread.h>

#include "app.h"
#include "check.h"

enum {
    ROUNDS = 300,
    BURST = 100,
};

static long fired, seen, marked, loads;
static bool is_over;

static void add(long *counter, long amount)
{
    __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
}

static void count_step(void *counter, int number, const char *text)
{
    (void)number, (void)text;
    add(counter, 1);
}

static void count_bare(void *counter)
{
    add(counter, 1);
}

static void count_mark(void *counter, const char *name, const char *format, va_list arguments)
{
    (void)name, (void)format;
    add(counter, va_arg(arguments, int));
}

static void *burst(void *unused)
{
    for (int i = 0; i < BURST; i++) {
        sdtkit_tracepoint(app, step, i, "main");
        sdtkit_tracepoint(app, bare);
    }
    add(&fired, BURST);
    return unused;
}

static void *fire(void *in_new_threads)
{
    for (pthread_t thread; !__atomic_load_n(&is_over, __ATOMIC_RELAXED); usleep(50)) {
        if (in_new_threads)
            CHECK(pthread_create(&thread, NULL, burst, NULL) == 0 && !pthread_join(thread, NULL));
        else
            burst(NULL);
    }
    return NULL;
}

/* The data is freed at once, so a sanitizer catches a function that still runs. */
static void *connect_and_free(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        long *counter = calloc(1, sizeof *counter);
        size_t count;

        CHECK(sdtkit_connect(app, step, count_step, counter) == 0);
        CHECK(sdtkit_connect(app, bare, count_bare, counter) == 0);
        CHECK((i % 2 ? sdtkit_enable : sdtkit_disable)("app:bare") == 0);
        sdtkit_tracepoint(app, step, i, "own");
        add(&fired, 1);
        free(sdtkit_sites(&count));
        usleep(100);
        CHECK(sdtkit_disconnect(app, step, count_step, counter) == 0);
        CHECK(sdtkit_disconnect(app, bare, count_bare, counter) == 0);
        CHECK(sdtkit_synchronize() == 0 && *counter >= 1);
        free(counter);
    }
    return unused;
}

static void *load_and_unload(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        void *plugin = dlopen("./plugin.so", RTLD_NOW);
        void (*function)(int);

        CHECK(plugin);
        *(void **)&function = dlsym(plugin, "plugin_fire");
        function(1);
        add(&fired, 1);
        add(&loads, 1);
        CHECK(dlclose(plugin) == 0);
    }
    return unused;
}

/* Starts and stops traces under the firing threads, and so cannot count. */
static void restart_traces(void)
{
    for (int i = 0; i < 20; i++) {
        usleep(2000);
        CHECK(sdtkit_trace_stop() == 0);
        CHECK(sdtkit_trace_start("trace", "*", SDTKIT_TRACE_REPLACE) == 0);
    }
}

int main(int argc, char **argv)
{
    void *(*const jobs[])(void *) = {
        connect_and_free, connect_and_free, load_and_unload, fire, fire, fire};
    pthread_t threads[6];

    CHECK(sdtkit_connect(app, step, count_step, &seen) == 0);
    CHECK(sdtkit_marker_connect("plugin:*", count_mark, &marked) == 0);
    CHECK(sdtkit_trace_start("trace", "app:step", SDTKIT_TRACE_REPLACE) == 0);
    for (int i = 0; i < 6; i++)
        CHECK(pthread_create(&threads[i], NULL, jobs[i], i == 5 ? argv : NULL) == 0);
    if (argc > 1)
        restart_traces();
    for (int i = 0; i < 6; i++) {
        __atomic_store_n(&is_over, i >= 3, __ATOMIC_RELAXED);
        pthread_join(threads[i], NULL);
    }
    CHECK(sdtkit_trace_stop() == 0 && seen == fired && marked == loads && loads == ROUNDS);
    printf("%ld\n", fired);
    return 0;
}
