#include "record/record.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/utsname.h>

#include "base/printable.h"
#include "base/text.h"
#include "record/annotate/annotator.h"
#include "record/choice.h"
#include "record/kernel/tracer.h"
#include "record/output/output.h"
#include "record/session/guardian.h"
#include "record/session/session.h"
#include "record/session/shortfalls.h"
#include "record/process/target.h"

enum {
    MAX_NAMED = 8,
};

static const struct rule slow_sites = {"slow-site", SEVERITY_NOTE, "Sites needed breakpoints",
                                       NULL};
static const struct rule slow_events = {
    "slow-events", SEVERITY_NOTE, "Events could not go through a buffer",
    "the causes are more threads than buffers, ulimit -v, and numbers at bad addresses"};
static const struct rule unreadable_operand = {"unreadable-operand", SEVERITY_NOTE,
                                               "An argument is always unreadable", NULL};
static const struct rule lost_events = {"lost-events", SEVERITY_WARNING, "Events were dropped",
                                        "raise --buffer-size, or choose fewer --probes"};
static const struct rule lost_kernel_events = {
    "lost-events", SEVERITY_WARNING, "Events were dropped",
    "raise --kernel-buffer-size, or choose fewer groups"};
static const struct rule damaged_buffer = {"damaged-buffer", SEVERITY_TROUBLE,
                                           "The program overwrote its events", NULL};
static const struct rule not_traced = {"not-traced", SEVERITY_TROUBLE,
                                       "The command could not be traced at all", NULL};

struct recording {
    const struct record_options *options;
    struct findings *findings;
    struct choice choice;
    struct model against;
    struct clock clock;
    struct session *session;
    struct output output;
    struct annotator annotator;
    struct tracer *tracer; /* NULL without kernel events */
    struct buf command;
    struct arena arena;
};

static void found(void *context, struct target *target)
{
    struct recording *recording = context;
    enum site_use use = choice_make(&recording->choice, target);
    AUTO_ERROR error = {0};

    if (use == SITE_IS_OFF)
        return;
    target->is_wanted = target->site->is_sled ||
                        output_class(&recording->output, target, 0, &target->plan.class_id, &error);
    if (!target->is_wanted)
        target->failure = arena_strdup(&recording->arena, error.message);
    else if (!target->site->is_sled)
        annotator_add_target(&recording->annotator, target, use == SITE_IS_ONLY_ARMED);
}

static void take_load(void *context, pid_t pid, pid_t tid, uint32_t address_space)
{
    annotator_reload(&((struct recording *)context)->annotator, pid, tid, address_space);
}

static void take_hit(void *context, const struct hit *hit)
{
    annotator_hit(&((struct recording *)context)->annotator, hit);
}

static void warn_of_changed_user(void *context, pid_t pid, uid_t user)
{
    shortfalls_print_changed_user(((struct recording *)context)->findings->command, pid, user);
}

static void warn_of_dropped_root(void *context, pid_t pid, uid_t user)
{
    shortfalls_print_dropped_root(((struct recording *)context)->findings->command, pid, user);
}

static void report_object(const struct object *object, struct findings *findings)
{
    struct location location = {.file = object->path};
    size_t slow = 0, armed = 0;
    AUTO_BUF names = {0};

    VEC_EACH (each, &object->targets) {
        const struct target *target = *each;

        if (target->site->is_sled)
            continue;
        if (target->is_wanted)
            target_check_declaration(target, findings);
        armed += target->ways != 0;
        if (target->ways & WAY_TRAP && slow++ < MAX_NAMED)
            buf_printf(&names, "%s%s", slow > 1 ? ", " : "", target->site->full_name);
        for (unsigned i = 0; target->ways && i < target->plan.count; i++)
            if (target->plan.arguments[i].source == CAPTURE_NOTHING)
                findings_add(findings, &unreadable_operand, &location, NULL,
                             "%s of %s cannot be read from '%s'", target->fields[i].name,
                             target->site->full_name, target->site->operands[i].text);
    }
    if (slow)
        findings_add(findings, &slow_sites, &location, NULL,
                     "%zu of %zu site%s took the slower way, by breakpoint: %s%s", slow, armed,
                     text_plural(armed), names.data, slow > MAX_NAMED ? ", ..." : "");
}

static bool command_was_untraced(const struct session_outcome *outcome)
{
    VEC_EACH (process, outcome->untraced)
        if (!process->hides_nothing && (outcome->is_attached || process->pid == outcome->pid ||
                                        process->last_pid == outcome->pid))
            return true;
    return false;
}

/*
 * Whether no site was armed, and a failure is the reason. The probes of system libraries do not
 * count, since `env PROGRAM` arms those of the C library even if PROGRAM is then not traced.
 */
static bool traced_nothing(const struct session_outcome *outcome)
{
    bool has_failure = command_was_untraced(outcome);

    VEC_EACH (each, &outcome->objects->list) {
        const struct object *object = *each;

        if (object->is_system && !object->is_command && !outcome->is_attached)
            continue;
        has_failure |= object->failure != NULL;
        VEC_EACH (target, &object->targets) {
            if ((*target)->ways)
                return false;
            has_failure |= (*target)->failure != NULL;
        }
    }
    return has_failure;
}

static void report_choice(const struct recording *recording)
{
    const struct objects *objects = session_outcome(recording->session).objects;

    choice_report(&recording->choice, objects, recording->findings);
    if (!objects->targets.count && !recording->options->watch.probes.count && !recording->tracer)
        findings_add(recording->findings, &nothing_to_record, NULL, NULL,
                     "nothing that ran has probes");
}

/* Whoever reads the trace later must know too. */
static void note_in_trace(const struct recording *recording)
{
    AUTO_BUF text = {0};

    VEC_EACH (finding, &recording->findings->list)
        if ((*finding)->severity >= SEVERITY_WARNING)
            buf_printf(&text, "%s%s", text.length ? "; " : "", (*finding)->message);
    if (guardian_is_gone())
        buf_printf(&text, "%sthe recorder was killed", text.length ? "; " : "");
    if (text.length)
        trace_writer_set_property(recording->output.writer, "warnings", text.data);
}

/* From this the report estimates what recording cost. Probes that it leaves out were in process. */
static void note_slow_probes(const struct recording *recording)
{
    AUTO_BUF text = {0};

    VEC_EACH (each, &session_outcome(recording->session).objects->targets) {
        const struct target *target = *each;

        if (target->ways & (WAY_TRAP | WAY_UPROBE) && !target->site->is_sled)
            buf_printf(&text, "%s%s=%s", text.length ? " " : "", target->site->full_name,
                       target->ways & WAY_TRAP ? "breakpoint" : "uprobe");
    }
    trace_writer_set_property(recording->output.writer, "slow_probes", buf_text(&text));
}

static void report_losses(struct findings *findings, const struct rule *rule, const char *noun,
                          uint64_t count)
{
    if (count)
        findings_add(findings, rule, NULL, NULL, "%" PRIu64 " %s%s dropped", count, noun,
                     count == 1 ? " was" : "s were");
}

static void end_trace(struct recording *recording)
{
    struct session_outcome outcome = session_outcome(recording->session);
    struct findings *findings = recording->findings;
    struct output *output = &recording->output;
    const struct record_hooks *hooks = recording->options->hooks;

    if (recording->tracer)
        tracer_stop(recording->tracer, findings);
    VEC_EACH (object, &outcome.objects->list)
        report_object(*object, findings);
    if (outcome.unbuffered_hits)
        findings_add(findings, &slow_events, NULL, NULL, "%zu event%s took the slower way",
                     outcome.unbuffered_hits, text_plural(outcome.unbuffered_hits));
    shortfalls_add(outcome.objects, outcome.untraced, findings);
    if (!recording->tracer && traced_nothing(&outcome))
        findings_add(findings, &not_traced, NULL, NULL, "the program could not be traced");
    else
        report_choice(recording);
    output_flush(output);
    if (hooks)
        hooks->finish(hooks->context, findings);
    if (outcome.broken_rings || output->has_damage)
        findings_add(findings, &damaged_buffer, NULL, NULL,
                     "the program overwrote a buffer, so some of its events are missing");
    note_in_trace(recording);
    note_slow_probes(recording);
    output_finish(output);
    if (recording->tracer)
        tracer_detach(recording->tracer);

    uint64_t kernel_lost = recording->tracer ? tracer_lost_count(recording->tracer) : 0;
    report_losses(findings, &lost_kernel_events, "kernel event", kernel_lost);
    if (output->totals.lost > kernel_lost)
        report_losses(findings, &lost_events, "event", output->totals.lost - kernel_lost);
}

static bool poll_output(void *context, bool is_last)
{
    struct recording *recording = context;
    const struct record_hooks *hooks = recording->options->hooks;

    if (is_last) {
        if (!session_outcome(recording->session).launch_error)
            end_trace(recording);
        return false;
    }
    if (recording->tracer)
        tracer_flush(recording->tracer);
    output_flush(&recording->output);
    annotator_tidy(&recording->annotator);
    if (hooks && !hooks->poll(hooks->context))
        return false;
    if (recording->tracer && recording->output.wants_snapshot)
        tracer_take_snapshot(recording->tracer);
    recording->output.wants_snapshot = false;
    return !recording->output.failure.message;
}

static void take_exit(void *context, pid_t pid, int status)
{
    const struct record_hooks *hooks = ((struct recording *)context)->options->hooks;

    if (hooks && hooks->exited)
        hooks->exited(hooks->context, pid, status);
}

static uint64_t drain_kernel(void *context)
{
    return tracer_drain(((struct recording *)context)->tracer);
}

static void end_watching(void *context)
{
    struct recording *recording = context;

    if (recording->tracer)
        tracer_end(recording->tracer);
    else if (recording->options->hooks)
        recording->output.end_ticks = clock_ticks(&recording->clock);
}

static void describe(struct recording *recording)
{
    const struct record_options *options = recording->options;
    struct buf *command = &recording->command;
    struct utsname system;

    for (char *const *word = options->watch.command; *word; word++)
        buf_printf(command, "%s%s", command->length ? " " : "", *word);
    if (options->pids.count)
        proc_command(*options->pids.items, command);
    if (command->length || !options->kernel.watches_all)
        trace_writer_set_property(recording->output.writer, "command", buf_text(command));
    if (uname(&system) == 0)
        trace_writer_set_property(recording->output.writer, "hostname", system.nodename);
}

static bool can_begin(struct recording *recording, struct error *error)
{
    const struct record_options *options = recording->options;
    const pid_list *named = session_name_processes(recording->session, &options->pids, error);

    if (!named)
        return false;
    if (options->watch.user && !*options->watch.command)
        return error_set(error, NULL, "--user needs a command to run");
    if (*options->watch.command && !session_can_launch(recording->session, &options->watch, error))
        return false;
    if (options->stacks.count && !annotator_prepare_stacks(&recording->annotator, error))
        return false;
    if (!options->kernel.groups)
        return true;
    recording->tracer = tracer_open(&options->kernel, named, error);
    /* Loading took a while, which is no part of the trace. */
    clock_start(&recording->clock, recording->clock.uses_counter);
    return recording->tracer;
}

static bool begin(struct recording *recording, struct error *error)
{
    const struct record_options *options = recording->options;
    struct session *session = recording->session;

    /* Attaching comes first, since the kernel's buffers might fill meanwhile. */
    if (options->pids.count && !session_attach(session, &options->watch, error))
        return false;
    if (options->pids.count)
        recording->output.attach_ticks = clock_ticks(&recording->clock);
    if (recording->tracer)
        tracer_start(recording->tracer, &recording->output, buf_text(&recording->command),
                     session_agent_segment(session));
    if (*options->watch.command)
        return session_launch(session, &options->watch, error);
    session_omit_command(session);
    return true;
}

static struct session *create_session(struct recording *recording)
{
    const struct record_options *options = recording->options;
    struct session_settings settings = {
        .observer = {.found = found,
                     .hit = take_hit,
                     .loaded = take_load,
                     .changed_user = warn_of_changed_user,
                     .dropped_root = warn_of_dropped_root,
                     .exited = take_exit,
                     .poll = poll_output,
                     .end = end_watching,
                     .context = recording},
        .consumer = annotator_consumer(&recording->annotator),
        .sharing.may_be_lent = true,
        .sharing.discard = options->discard,
        .sharing.only_traps = options->watch.only_traps || options->pids.count,
        .sharing.ring_size = options->buffer_size,
        .declared = &recording->against,
        .clock = &recording->clock,
        .duration = options->duration,
        .arms_sleds = options->pids.count > 0,
    };

    if (options->kernel.groups)
        settings.observer.drain = drain_kernel;
    return session_new(&settings);
}

static bool run(struct recording *recording, struct error *error)
{
    const struct record_options *options = recording->options;
    struct session *session = recording->session;

    clock_start(&recording->clock, !options->pids.count);
    if (!watch_load_declarations(&options->watch, &recording->against, error) ||
        !guardian_fork(error) || !session_open(session, error))
        return false;

    /* What cannot be recorded must not cost the user the trace that it would have replaced. */
    if (!can_begin(recording, error) ||
        !output_open(&recording->output, options->path, options->replace, &recording->clock, error))
        return false;
    describe(recording);
    if (options->hooks)
        options->hooks->start(options->hooks->context, &recording->output,
                              recording->tracer && tracer_has_exit_statuses(recording->tracer));
    return begin(recording, error) && session_run(session, error);
}

static void summarise(const struct recording *recording, struct buf *summary)
{
    static const char *const ways[] = {
        [WAY_JUMP] = "in process", [WAY_TRAP] = "by breakpoint", [WAY_UPROBE] = "by uprobe"};
    const struct trace_totals *totals = &recording->output.totals;
    size_t counts[COUNT_OF(ways)] = {0}, sites = 0;
    const char *separator = ": ";

    VEC_EACH (target, &session_outcome(recording->session).objects->targets) {
        if ((*target)->site->is_sled)
            continue;
        sites += (*target)->ways != 0;
        counts[(*target)->ways & WAY_TRAP ? WAY_TRAP : (*target)->ways]++;
    }
    buf_printf(summary, "%" PRIu64 " event%s in ", totals->events, text_plural(totals->events));
    buf_put_printable(summary, recording->options->path);
    if (totals->offered > totals->events)
        buf_printf(summary, ", kept from %" PRIu64, totals->offered);
    buf_printf(summary, ", %" PRIu64 " lost; ", totals->lost);
    if (recording->tracer)
        buf_printf(summary, "%" PRIu64 " from the kernel, by %s; ",
                   tracer_event_count(recording->tracer), tracer_source(recording->tracer));
    buf_printf(summary, "%zu site%s", sites, text_plural(sites));
    for (size_t way = 1; way < COUNT_OF(ways); way++) {
        if (counts[way]) {
            buf_printf(summary, "%s%zu %s", separator, counts[way], ways[way]);
            separator = ", ";
        }
    }
}

int record(const struct record_options *options, struct findings *findings, struct buf *summary,
           struct error *error)
{
    struct recording recording = {
        options, findings, .choice = {&options->watch.probes, &options->skipped, &options->stacks}};
    const struct error *failure = &recording.output.failure;

    recording.annotator.output = &recording.output;
    recording.session = create_session(&recording);
    if (run(&recording, error) && options->path)
        summarise(&recording, summary);
    if (failure->message) {
        error_set(error, failure->place, "%s", failure->message);
        error_hint(error, recording.output.totals.events
                              ? "recording stopped there; the events before it can be read"
                              : "no event was recorded");
    }

    int status = options->pids.count ? 0 : session_exit_status(recording.session);
    tracer_free(recording.tracer);
    buf_free(&recording.command);
    annotator_free(&recording.annotator);
    output_free(&recording.output);
    session_free(recording.session);
    model_free(&recording.against);
    arena_free(&recording.arena);
    return status;
}
