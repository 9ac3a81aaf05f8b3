/* What other threads, signals and limits do to the program's own trace, which goes to ./trace. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "app.h"
#include "check.h"

static int start(const char *path)
{
    return sdtkit_trace_start(path, "*", SDTKIT_TRACE_REPLACE);
}

static pthread_t spawn(void *(*function)(void *))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, function, NULL) == 0);
    return thread;
}

static void *take_turns(void *unused)
{
    for (int i = 0; i < 10; i++) {
        int result;

        while ((result = start("trace")) == -EBUSY)
            CHECK(!strcmp(sdtkit_trace_error(), "the process already has a trace"));
        CHECK(result == 0 && sdtkit_trace_stop() == 0);
    }
    return unused;
}

static void contended(void)
{
    pthread_t other = spawn(take_turns);

    take_turns(NULL);
    pthread_join(other, NULL);
}

static void *fail_to_stop(void *unused)
{
    CHECK(!*sdtkit_trace_error() && sdtkit_trace_stop() == -ENOENT);
    CHECK(!strcmp(sdtkit_trace_error(), "the process has no trace"));
    return unused;
}

static void own_errors(void)
{
    CHECK(start(NULL) == -EINVAL);
    pthread_join(spawn(fail_to_stop), NULL);
    CHECK(start("trace") == 0 && sdtkit_trace_stop() == 0);
    CHECK(strstr(sdtkit_trace_error(), "there is no path"));
}

static bool is_over;

static void *restart(void *unused)
{
    while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED)) {
        CHECK(start("trace") == 0);
        sdtkit_tracepoint(app, bare);
        CHECK(sdtkit_trace_stop() == 0);
    }
    return unused;
}

/* The child has either the parent's trace or none, and can then make one of its own. */
static void fork_while_changing(void)
{
    pthread_t other = spawn(restart);

    for (int i = 0; i < 20; i++) {
        usleep(500);

        pid_t child = fork();
        if (child == 0) {
            sdtkit_trace_stop();
            CHECK(start("child") == 0);
            sdtkit_tracepoint(app, step, i, "child");
            _exit(sdtkit_trace_stop());
        }
        await(child);
    }
    __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
    pthread_join(other, NULL);
}

static void *start_when_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    CHECK(start("trace") == 0);
    pthread_testcancel();
    return unused;
}

static void cancelled_start(void)
{
    void *result;

    pthread_join(spawn(start_when_cancelled), &result);
    CHECK(result == PTHREAD_CANCELED && sdtkit_trace_stop() == 0);
}

static volatile long begun, ended;

/* One event of each kind in turn. */
static void fire(void)
{
    long turn = begun++ % 3;

    if (turn == 0)
        sdtkit_tracepoint(app, step, 1, "text");
    else if (turn == 1)
        sdtkit_mark(app, noted, "%s", "text");
    else
        sdtkit_write("own:written", "%d", 1);
    ended++;
}

/* The timer is set again only once a signal has been dealt with, so the loop always gets on. */
static void alarm_soon(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
}

static sigjmp_buf recovery;

static void jump_away(int number)
{
    siglongjmp(recovery, number);
}

static void *stop(void *unused)
{
    CHECK(sdtkit_trace_stop() == 0);
    return unused;
}

/* Prints the least and the most events that the trace may have. */
static void jumps(void)
{
    static volatile int count;

    CHECK(start("trace") == 0);
    signal(SIGALRM, jump_away);
    sigsetjmp(recovery, 1);
    if (count++ < 500)
        for (alarm_soon();;)
            fire();
    CHECK(sdtkit_synchronize() == 0);
    pthread_join(spawn(stop), NULL);
    printf("%ld %ld\n", ended, begun);
}

static volatile sig_atomic_t has_forked, is_child;

static void fork_here(int number)
{
    pid_t child = fork();

    (void)number;
    if (child == 0)
        is_child = true;
    else
        await(child);
    has_forked = true;
}

/* Each child finishes the hit that the signal interrupted. Prints the parent's id and count. */
static void handler_forks(void)
{
    CHECK(start("trace") == 0);
    signal(SIGALRM, fork_here);
    for (int i = 0; i < 100; i++) {
        has_forked = false;
        for (alarm_soon(); !has_forked;)
            fire();
        if (is_child)
            _exit(0);
    }
    stop(NULL);
    printf("%d %ld\n", getpid(), ended);
}

static void *fire_until_cancelled(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED))
        fire();
    return unused;
}

static void cancelled_hits(void)
{
    CHECK(start("trace") == 0);
    for (int i = 0; i < 50; i++) {
        pthread_t thread = spawn(fire_until_cancelled);

        usleep(300);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
    }
    stop(NULL);
    printf("%ld %ld\n", ended, begun);
}

static void fire_many(void)
{
    for (int i = 0; i < 3000; i++)
        fire();
}

/* No handler of pthread_atfork() runs for this child. */
static void raw_clone(void)
{
    CHECK(start("trace") == 0);
    fire_many();

    pid_t child = _Fork();
    fire_many();
    if (child == 0)
        _exit(0);
    await(child);
    stop(NULL);
}

static void address_space(void)
{
    CHECK(start("trace") == 0);
    fire_many();
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20}) == 0);
    CHECK(mmap(NULL, 48 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    fire_many();
    stop(NULL);
}

/* 8 MiB is the usual limit of an ordinary user. */
static void locked_memory(void)
{
    if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){8 << 20, 8 << 20}) != 0)
        exit(77);
    CHECK(start("trace") == 0);
    CHECK(getuid() != 0 || setuid(65534) == 0);
    fire_many();
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    fire_many();
    stop(NULL);
}

int main(int argc, char **argv)
{
    CASE(contended);
    CASE(own_errors);
    CASE(fork_while_changing);
    CASE(cancelled_start);
    CASE(jumps);
    CASE(handler_forks);
    CASE(cancelled_hits);
    CASE(raw_clone);
    CASE(address_space);
    CASE(locked_memory);
    return 2;
}
