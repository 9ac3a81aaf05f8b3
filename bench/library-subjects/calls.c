/*
 * usage: calls TRACE. Prints a line for each call of libsdtkit: its name, its nanoseconds, and
 * whether it has to look at every site, with tabs between.
 * "sites.h" has a SITE(n) for each of the program's markers.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <sdtkit/marker.h>
#include <sdtkit/tracepoint.h>

#define TIME(name, visits_sites, count, ...)                                                       \
    do {                                                                                           \
        double start = now();                                                                      \
        for (int i = 0; i < (count); i++)                                                          \
            if (__VA_ARGS__)                                                                       \
                abort();                                                                           \
        printf("%s\t%.1f\t%d\n", name, (now() - start) / (count), visits_sites);                   \
    } while (0)

SDTKIT_TRACEPOINT(calls, step, (int, first), (int, second));

#define SITE(n)                                                                                    \
    void site_##n(void);                                                                           \
    void site_##n(void)                                                                            \
    {                                                                                              \
        sdtkit_mark(many, p##n, "%d", n);                                                          \
    }
#include "sites.h"

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static void on_step(void *data, int first, int second)
{
}

static void on_mark(void *data, const char *name, const char *format, va_list arguments)
{
}

static int copy_sites(void)
{
    size_t count;
    struct sdtkit_site *sites = sdtkit_sites(&count);

    free(sites);
    return count == 0;
}

static const struct sdtkit_class *define(int number)
{
    static const struct sdtkit_field fields[] = {
        {"count", SDTKIT_S32}, {"share", SDTKIT_DOUBLE}, {"text", SDTKIT_STRING}};
    char name[32];

    snprintf(name, sizeof name, "own:class%d", number);
    return sdtkit_define(name, fields, 3);
}

static int write_fields(const struct sdtkit_class *class, int number)
{
    struct sdtkit_event event;

    if (!sdtkit_reserve(&event, class))
        return 1;
    sdtkit_put_integer(&event, number);
    sdtkit_put_double(&event, 0.5);
    sdtkit_put_string(&event, "text");
    return sdtkit_commit(&event);
}

static int fire_marker(int number)
{
    sdtkit_mark(calls, mark, "%d", number);
    return 0;
}

int main(int argc, char **argv)
{
    const char *trace = argv[argc - 1];

    sdtkit_tracepoint(calls, step, 1, 2);
    TIME("sdtkit_sites", true, 20, copy_sites());
    TIME("sdtkit_disable and sdtkit_enable", true, 20, sdtkit_disable("*") || sdtkit_enable("*"));
    TIME("sdtkit_connect and sdtkit_disconnect", true, 20,
         sdtkit_connect(calls, step, on_step, NULL) ||
             sdtkit_disconnect(calls, step, on_step, NULL));
    TIME("sdtkit_marker_connect and _disconnect, for one site", true, 20,
         sdtkit_marker_connect("calls:*", on_mark, NULL) ||
             sdtkit_marker_disconnect("calls:*", on_mark, NULL));
    TIME("sdtkit_marker_connect and _disconnect, for all", true, 5,
         sdtkit_marker_connect("*", on_mark, NULL) || sdtkit_marker_disconnect("*", on_mark, NULL));
    TIME("sdtkit_synchronize", false, 200, sdtkit_synchronize());
    TIME("sdtkit_trace_start and _stop", true, 5,
         sdtkit_trace_start(trace, "*", SDTKIT_TRACE_REPLACE) || sdtkit_trace_stop());

    if (sdtkit_marker_connect("calls:*", on_mark, NULL))
        return 1;
    TIME("sdtkit_mark, connected", false, 1000000, fire_marker(i));
    if (sdtkit_trace_start(trace, NULL, SDTKIT_TRACE_REPLACE))
        return 1;
    TIME("sdtkit_define", false, SITES, !define(i));

    const struct sdtkit_class *class = define(0);
    TIME("sdtkit_reserve, three puts and sdtkit_commit", false, 1000000, write_fields(class, i));
    TIME("sdtkit_write", false, 1000000, sdtkit_write("own:text", "%d of %d", i, argc));
    return sdtkit_trace_stop();
}
