#include "record/collect.h"

#include <signal.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "library/collection.h"
#include "record/output/output.h"
#include "record/agent/requests.h"

enum {
    RING_SIZE = 1 << 20,
    TICK_NANOSECONDS = 50 * 1000 * 1000,
    CLASS_STRINGS = 4,
};

struct collector {
    struct clock clock;
    struct shared shared;
    struct rings rings;
    struct output output;
    struct request_watch watches[MAX_REQUESTS];
    struct request *stop; /* answered last of all */
};

static bool split_class(char *text, size_t size, char **strings)
{
    for (size_t i = 0, at = 0; i < CLASS_STRINGS; i++) {
        if (!memchr(text + at, '\0', size - at))
            return false;
        strings[i] = text + at;
        at += strlen(strings[i]) + 1;
    }
    return true;
}

/* Returns 0 if the class is refused. */
static uint32_t add_class(struct collector *collector, const struct hit_request *hit)
{
    char text[MAX_CLASS_TEXT], *strings[CLASS_STRINGS], numbered[CAPTURE_MAX_ARGUMENTS][16];
    struct trace_field fields[CAPTURE_MAX_ARGUMENTS];
    size_t size = hit->size;
    AUTO_ERROR error = {0};
    uint32_t id;

    if (size > sizeof text || !split_class(memcpy(text, hit->fields, size), size, strings))
        return 0;

    struct trace_class class = {strings[0], fields, strlen(strings[1]),
                                .format = *strings[3] ? strings[3] + 1 : NULL};
    for (unsigned i = 0; i < class.field_count; i++) {
        unsigned type = strings[1][i] - FIRST_TYPE_LETTER;
        const char *name = strsep(&strings[2], ",");

        if (i == CAPTURE_MAX_ARGUMENTS || type > TRACE_STRING)
            return 0;
        snprintf(numbered[i], sizeof numbered[i], "arg%u", i + 1);
        fields[i] = (struct trace_field){name && *name ? name : numbered[i], type};
    }
    return trace_writer_add_class(collector->output.writer, &class, &id, &error) ? id : 0;
}

static struct trace_origin origin_of(const struct request *request)
{
    struct trace_origin origin = {request->pid, request->owner, TRACE_NO_CPU, ""};

    proc_name(request->pid, origin.name);
    return origin;
}

static void take_event(struct collector *collector, struct hit_request *hit,
                       const struct trace_origin *origin)
{
    const struct ring_consumer *consumer = &collector->rings.consumer;
    size_t size = hit->size;

    if (size > sizeof hit->fields ||
        !consumer->events(consumer->context, origin, &(uint64_t){0}, hit->fields, size))
        collector->output.has_damage = true;
    if (hit->ring == 0)
        hit->ring = rings_assign(&collector->rings, origin);
}

/* Counts the processes that have the trace, besides us. */
static unsigned long user_count(const struct shared *shared)
{
    struct shmid_ds status;

    return shmctl(shared->control_segment, IPC_STAT, &status) == 0 ? status.shm_nattch - 1 : 0;
}

static void serve(void *context, struct request *request)
{
    struct collector *collector = context;
    struct trace_origin origin = origin_of(request);

    switch (request->kind) {
    case COLLECT_CLASS:
        request->hit.site = add_class(collector, &request->hit);
        break;
    case COLLECT_EVENT:
        take_event(collector, &request->hit, &origin);
        break;
    case COLLECT_LOSS:
        output_loss(&collector->output, &origin, 1);
        break;
    case COLLECT_LEAVE:
    case COLLECT_STOP:
        if (request->kind == COLLECT_LEAVE && user_count(&collector->shared) > 1)
            break;
        collector->stop = request;
        return;
    default:
        break;
    }
    request_answer(request);
}

static void run(struct collector *collector)
{
    struct shared *shared = &collector->shared;

    for (uint64_t next_tick = 0;;) {
        uint32_t bell = shared_bell(shared);
        uint64_t now = clock_elapsed_nanoseconds(&collector->clock);
        bool is_tick = now >= next_tick, is_last = is_tick && user_count(shared) == 0;

        requests_serve(shared->control, serve, collector);
        rings_drain(&collector->rings, is_tick || collector->stop);
        if (is_last || collector->stop)
            return;
        if (is_tick) {
            next_tick = now + TICK_NANOSECONDS;
            requests_tidy(shared->control, collector->watches);
        }
        shared_sleep(shared, bell, TICK_NANOSECONDS);
    }
}

static void finish(struct collector *collector)
{
    static const char damage[] = "the program overwrote a buffer, so some events are missing";
    struct output *output = &collector->output;
    bool has_damage = collector->rings.broken_count || output->has_damage;

    if (has_damage)
        trace_writer_set_property(output->writer, "warnings", damage);
    output_finish(output);
    if (collector->stop) {
        const char *failure = output->failure.message;

        snprintf((char *)collector->stop->hit.fields, sizeof collector->stop->hit.fields, "%s",
                 failure      ? failure
                 : has_damage ? damage
                              : "");
        request_answer(collector->stop);
    }
    shared_close(&collector->shared);
}

/* The program's terminal, signals and files are not ours, and we must outlive it. */
static void leave_program(void)
{
    setsid();
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0u, 0) != 0)
        for (int fd = STDERR_FILENO + 1, end = (int)sysconf(_SC_OPEN_MAX); fd < end; fd++)
            close(fd);
    dup2(STDOUT_FILENO, STDIN_FILENO);
}

static void greet(const struct collector *collector)
{
    struct utsname system;
    char nothing;

    if (uname(&system) == 0)
        trace_writer_set_property(collector->output.writer, "hostname", system.nodename);
    dprintf(STDOUT_FILENO, "%d\n", collector->shared.control_segment);
    while (read(STDIN_FILENO, &nothing, 1) > 0)
        continue;
}

bool collect(const struct collect_options *options, struct error *error)
{
    struct shared_options sharing = {.discard = options->discard,
                                     .only_traps = true,
                                     .ring_size = RING_SIZE,
                                     .for_library = true};
    pid_t child = fork();

    if (child != 0)
        return child > 0 || error_errno(error, NULL, "start a process");
    leave_program();

    AUTO_FREE struct collector *collector = xcalloc(1, sizeof *collector);
    collector->rings.shared = &collector->shared;
    collector->rings.consumer = output_consumer(&collector->output);
    clock_start(&collector->clock, true);

    bool ok =
        shared_open(&collector->shared, &sharing, collector->clock.uses_counter, error) &&
        output_open(&collector->output, options->path, options->replace, &collector->clock, error);
    if (ok) {
        greet(collector);
        run(collector);
        finish(collector);
    }
    output_free(&collector->output);
    shared_free(&collector->shared);
    return ok;
}
