/* The program's own trace, which goes to ./trace. */
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>

#include "app.h"
#include "check.h"

static const struct sdtkit_field fields[] = {
    {"small", SDTKIT_S8}, {"text", SDTKIT_STRING}, {"real", SDTKIT_DOUBLE}};

static void start(const char *pattern, unsigned flags)
{
    if (sdtkit_trace_start("trace", pattern, flags) != 0) {
        puts(sdtkit_trace_error());
        exit(3);
    }
}

static void stop(void)
{
    if (sdtkit_trace_stop() != 0) {
        puts(sdtkit_trace_error());
        exit(4);
    }
}

static void write_fields(const char *name, int number, const char *text)
{
    struct sdtkit_event event;

    if (!sdtkit_reserve(&event, sdtkit_define(name, fields, 3)))
        return;
    sdtkit_put_integer(&event, number);
    sdtkit_put_string(&event, text);
    sdtkit_put_double(&event, 0.25);
    CHECK(sdtkit_commit(&event) == 0);
}

static void write_both(void *unused, int number, const char *text)
{
    (void)unused;
    CHECK(sdtkit_write("own:format", "%d is %s", number, text) == 0);
    write_fields("own:fields", number, text);
}

__attribute__((format(printf, 3, 0))) static void forward(void *unused, const char *name,
                                                          const char *format, va_list arguments)
{
    (void)unused;
    CHECK(sdtkit_vwrite(name, format, arguments) == 0);
}

static void two_ways(void)
{
    CHECK(sdtkit_connect(app, step, write_both, NULL) == 0);
    CHECK(sdtkit_marker_connect("*", forward, NULL) == 0);
    sdtkit_tracepoint(app, step, 1, "early");
    start(NULL, 0);
    errno = EDOM;
    sdtkit_tracepoint(app, step, -2, "two");
    sdtkit_mark(app, passed, "%.3s", ((char[]){'a', 'b', 'c'}));
    CHECK(errno == EDOM && sdtkit_trace_start("second", NULL, 0) == -EBUSY);
    stop();
    sdtkit_tracepoint(app, step, 3, "late");
    CHECK(sdtkit_trace_stop() == -ENOENT && wait(NULL) == -1);
}

static void mistakes(void)
{
    static char text[5000];
    struct sdtkit_event event;

    CHECK(!sdtkit_define("bad:name", (struct sdtkit_field[]){{"a b", SDTKIT_U8}}, 1));
    start(NULL, 0);
    CHECK(sdtkit_write("bad:format", "%Lf", 1.0L) == -EINVAL);
    CHECK(!sdtkit_reserve(&event, NULL));
    for (int i = 0; i < 2; i++) {
        CHECK(sdtkit_reserve(&event, sdtkit_define("bad:fields", fields, 3)));
        sdtkit_put_string(&event, "not the first field");
        CHECK(sdtkit_trace_stop() == -EDEADLK && sdtkit_commit(&event) == -EINVAL);
        sdtkit_write("good:long", "%s", (char *)memset(text, 'x', sizeof text - 1));
    }
    stop();
}

#define BOTH(format, ...)                                                                          \
    (sdtkit_write("own:text", format, __VA_ARGS__), printf("own:text(" format ")\n", __VA_ARGS__))

static void formats(void)
{
    start(NULL, 0);
    srandom(7);
    for (int i = 0; i < 300; i++) {
        long long number = (long long)((uint64_t)random() << 33 ^ random()) >> random() % 64;
        int width = (int)(random() % 41) - 20, precision = (int)(random() % 12) - 2;
        int small = (int)number;

        BOTH("%hhd %hhu %hd %hx %i %u %#o %#X % d", small, small, small, small, small, small, small,
             small, small);
        BOTH("%+*.*lld|%020llx|%zu|%-9jd|%td", width, precision, number, number, (size_t)number,
             (intmax_t)number, (ptrdiff_t)number);
        BOTH("%*.*f|%e|%#.3G|%la", width, precision, small / 7.0, small / 3.0, 1.0 * small,
             0.5 * i);
        BOTH("%*.*s|%.0s|%-4c|%3s|%%", width, precision, "some text", "gone", 'a' + i % 26, "");
    }
    stop();
}

static void nest(int depth)
{
    struct sdtkit_event event;

    CHECK(sdtkit_reserve(&event, sdtkit_define("own:nested", fields, 1)));
    if (depth < 4)
        nest(depth + 1);
    sdtkit_put_integer(&event, depth);
    CHECK(sdtkit_commit(&event) == 0);
}

static volatile sig_atomic_t signal_count;

static void on_signal(int number)
{
    sdtkit_tracepoint(app, step, number, "signal");
    signal_count++;
}

static void signals(void)
{
    int count = 0;

    CHECK(sdtkit_connect(app, step, write_both, NULL) == 0);
    start("app:*", 0);
    for (int i = 0; i < 3; i++)
        nest(1);
    signal(SIGALRM, on_signal);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (; signal_count < 100; count++)
        sdtkit_tracepoint(app, step, count, "loop");
    signal(SIGALRM, SIG_IGN);
    printf("%d\n", count + signal_count);
    stop();
}

static void fire(int count)
{
    for (int i = 0; i < count; i++)
        sdtkit_tracepoint(app, step, i, "text");
}

static void forks(void)
{
    CHECK(sdtkit_connect(app, step, write_both, NULL) == 0);
    start("app:*", 0);
    fire(1000);

    pid_t child = fork();
    fire(2000);
    if (child == 0)
        _exit(sdtkit_trace_stop());
    await(child);
    fire(1000);
    stop();
}

static volatile sig_atomic_t fork_count, is_child;

/* The child returns to the event that was interrupted only when the parent is far beyond it. */
static void fork_and_return(int number)
{
    (void)number;
    fork_count++;
    if (fork() == 0) {
        is_child = 1;
        usleep(2000);
    }
}

static void handler_forks(void)
{
    int count = 0;

    start("*", 0);
    signal(SIGALRM, fork_and_return);
    for (int forked = 0; forked < 30; forked++) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, NULL);
        for (int after = 0; after<100; after += fork_count> forked) {
            sdtkit_write("own:count", "%d", count++);
            if (is_child)
                _exit(0);
        }
        if (is_child)
            _exit(0);
    }
    while (wait(NULL) > 0)
        continue;
    stop();
    printf("%d %d\n", getpid(), count);
}

static pthread_barrier_t barrier;

static void *fire_together(void *unused)
{
    fire(1);
    pthread_barrier_wait(&barrier);
    fire(9);
    return unused;
}

/* More than there are rings. */
static void threads(void)
{
    pthread_t all[300];

    pthread_barrier_init(&barrier, NULL, 300);
    start("*", 0);
    for (int i = 0; i < 300; i++)
        CHECK(pthread_create(&all[i], NULL, fire_together, NULL) == 0);
    for (int i = 0; i < 300; i++)
        pthread_join(all[i], NULL);
    stop();
}

static void again(void)
{
    for (int round = 1; round <= 3; round++) {
        start("app:step", SDTKIT_TRACE_REPLACE);
        sdtkit_tracepoint(app, bare);
        fire(round);
        CHECK(sdtkit_disable("app:*") == 0);
        fire(1);
        CHECK(sdtkit_enable("app:*") == 0);
        stop();
    }
}

static void many(void)
{
    start("*", 0);
    fire(300000);
    stop();
}

/* As a subreaper, this process inherits the collector, and has no other child. */
static pid_t start_with_collector(unsigned flags)
{
    pid_t collector;

    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1L) == 0);
    start("*", flags);
    fire(1);

    FILE *children = fopen("/proc/thread-self/children", "r");
    if (!children)
        exit(77);
    CHECK(fscanf(children, "%d", &collector) == 1 && collector > 1);
    fclose(children);
    return collector;
}

static void discard(void)
{
    pid_t collector = start_with_collector(SDTKIT_TRACE_DISCARD);

    kill(collector, SIGSTOP);
    fire(299999);
    kill(collector, SIGCONT);
    stop();
}

static void orphaned(void)
{
    kill(start_with_collector(0), SIGKILL);
    fire(300000);
    stop();
}

static void killed(void)
{
    start("*", 0);
    fire(1000);
    raise(SIGKILL);
}

/* As a daemon does. The trace must be whole, though the process may no longer ask about its memory.
 */
static void unprivileged(void)
{
    start("*", 0);
    CHECK(setuid(65534) == 0);
    fire(1000);
}

int main(int argc, char **argv)
{
    CASE(two_ways);
    CASE(mistakes);
    CASE(formats);
    CASE(signals);
    CASE(forks);
    CASE(handler_forks);
    CASE(threads);
    CASE(again);
    CASE(many);
    CASE(discard);
    CASE(orphaned);
    CASE(killed);
    CASE(unprivileged);
    return 2;
}
