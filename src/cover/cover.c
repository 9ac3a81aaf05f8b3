#include "cover/cover.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "base/glob.h"
#include "base/text.h"
#include "cover/sample.h"
#include "record/session/guardian.h"
#include "record/session/nested.h"
#include "record/session/session.h"
#include "record/session/shortfalls.h"
#include "record/process/target.h"

static const struct rule fired_site = {"fired", SEVERITY_NOTE, "A site fired", NULL};
static const struct rule silent_site = {"silent-site", SEVERITY_NOTE,
                                        "A site never fired, and did not have to", NULL};
static const struct rule silent_probe = {
    "silent-probe", SEVERITY_ERROR, "A probe never fired",
    "add a test that reaches it, or mark it @optional, or pass --allow-missing"};
static const struct rule absent_probe = {
    "missing-probe", SEVERITY_ERROR, "A declared probe is in nothing that the command ran",
    "is the program built with probes, and does the command run it?"};
static const struct rule no_probes = {
    "no-probes", SEVERITY_ERROR, "Nothing that the command ran has probes",
    "is the program built with probes? Those of system libraries count only if --probes or "
    "--against names them"};
static const struct rule incomplete = {
    "incomplete", SEVERITY_ERROR,
    "Something that the command ran may have probes that were not seen",
    "say with --against which probes must fire, and what was not watched is only a warning"};
static const struct rule command_failed = {"command-failed", SEVERITY_ERROR, "The command failed",
                                           NULL};

struct covered_probe {
    const char *name;
    const struct probe *declaration; /* or NULL */
    VEC(const struct target *) targets;
    bool has_fired;
};

struct coverage {
    const struct watch_options *options;
    const string_list *allow_missing;
    bool lists_sites;
    struct findings *findings;
    struct model against;
    struct clock clock;
    struct session *session;
    struct session_outcome outcome; /* once the command has ended */
    VEC(const char *) samples;      /* by site; NULL until it fires */
    VEC(struct covered_probe *) probes;
    struct map probes_by_name;
    struct arena arena;
};

static bool is_declared_provider(const struct coverage *coverage, const char *provider)
{
    VEC_EACH (probe, &coverage->against.probes)
        if (!strcmp((*probe)->provider, provider))
            return true;
    return false;
}

/* `command_too` takes in a system program that is the command itself. */
static bool counts(const struct coverage *coverage, const struct object *object,
                   const char *provider, const char *name, bool command_too)
{
    if (coverage->options->probes.count)
        return matches_any(&coverage->options->probes, name);
    if (is_declared_provider(coverage, provider))
        return true;
    return !provider_is_toolchain(provider) &&
           (!object->is_system ||
            (command_too && object->is_command && !coverage->options->against.count));
}

static void found(void *context, struct target *target)
{
    struct coverage *coverage = context;

    target->is_wanted =
        counts(coverage, target->object, target->site->provider, target->site->full_name, true);
    VEC_PUSH(&coverage->samples, NULL);
}

static void take_sample(void *context, struct target *target, const char *sample)
{
    struct coverage *coverage = context;

    if (target->is_wanted)
        coverage->samples.items[target->plan.site] = arena_strdup(&coverage->arena, sample);
    target->is_wanted = false;
}

static void take_hit(void *context, const struct hit *hit)
{
    AUTO_BUF sample = {0};

    if (!hit->target->is_wanted)
        return;
    sample_put(&sample, hit);
    take_sample(context, hit->target, sample.data);
}

static struct covered_probe *probe_named(struct coverage *coverage, const char *name,
                                         const struct probe *declaration)
{
    void **slot = map_slot(&coverage->probes_by_name, name, strlen(name));
    struct covered_probe *probe = *slot;

    if (!probe) {
        *slot = probe = arena_alloc(&coverage->arena, sizeof *probe);
        probe->name = name;
        VEC_PUSH(&coverage->probes, probe);
    }
    if (!probe->declaration)
        probe->declaration = declaration;
    return probe;
}

static void gather_object(struct coverage *coverage, const struct object *object, bool command_too)
{
    VEC_EACH (probe, &object->binary->declared.probes)
        if (counts(coverage, object, (*probe)->provider, (*probe)->full_name, command_too))
            probe_named(coverage, (*probe)->full_name, *probe);
    VEC_EACH (target, &object->targets) {
        const struct site *site = (*target)->site;
        const struct probe *declared = model_find(&coverage->against, site->provider, site->name);
        const char *name = declared ? declared->full_name : site->full_name;

        if (counts(coverage, object, site->provider, site->full_name, command_too)) {
            struct covered_probe *probe = probe_named(coverage, name, NULL);

            VEC_PUSH(&probe->targets, *target);
            probe->has_fired |= coverage->samples.items[(*target)->plan.site] != NULL;
        }
    }
}

/* `cover -- python3 run-tests.py` is about the tests' probes, if they have any. */
static void gather(struct coverage *coverage)
{
    const string_list *patterns = &coverage->options->probes;

    VEC_EACH (probe, &coverage->against.probes)
        if (!patterns->count || matches_any(patterns, (*probe)->full_name))
            probe_named(coverage, (*probe)->full_name, *probe);
    for (int command_too = 0; command_too <= !coverage->probes.count; command_too++)
        VEC_EACH (object, &coverage->outcome.objects->list)
            if ((*object)->binary)
                gather_object(coverage, *object, command_too);
}

/* Where provider files are given, they and the binaries' own notes say what must fire. */
static bool must_fire(const struct coverage *coverage, const struct covered_probe *probe)
{
    if (matches_any(coverage->allow_missing, probe->name))
        return false;
    if (probe->declaration)
        return !probe->declaration->optional;
    return !coverage->options->against.count || coverage->options->probes.count;
}

static void report_silence(struct coverage *coverage, const struct covered_probe *probe)
{
    const struct probe *declaration = probe->declaration;
    struct findings *findings = coverage->findings;
    struct finding *finding;

    if (probe->targets.count)
        finding = findings_add(findings, &silent_probe,
                               &(struct location){.file = probe->targets.items[0]->object->path},
                               probe->name, "%s never fired at its %zu site%s", probe->name,
                               probe->targets.count, text_plural(probe->targets.count));
    else
        finding = findings_add(
            findings, &absent_probe, &(struct location){.file = declaration->file}, probe->name,
            "%s is declared, but nothing that ran has a site for it", probe->name);
    findings_set_source(findings, finding, declaration);
}

/* Returns how many of its sites fired. */
static size_t report_sites(struct coverage *coverage, const struct covered_probe *probe)
{
    size_t fired = 0;

    findings_subject(coverage->findings, probe->name);
    VEC_EACH (each, &probe->targets) {
        const struct target *target = *each;
        const char *sample = coverage->samples.items[target->plan.site];
        struct location location = {.file = target->object->path};

        fired += sample != NULL;
        target_check_declaration(target, coverage->findings);
        if (!coverage->lists_sites)
            continue;
        if (sample)
            findings_add(coverage->findings, &fired_site, &location, probe->name,
                         "0x%" PRIx64 " fired: %s", target->site->address, sample);
        else if (probe->has_fired || !must_fire(coverage, probe))
            findings_add(coverage->findings, &silent_site, &location, probe->name,
                         "0x%" PRIx64 " never fired: %s", target->site->address, probe->name);
    }
    return fired;
}

static void report_patterns(struct coverage *coverage)
{
    VEC_EACH (pattern, &coverage->options->probes) {
        bool matches = false;

        VEC_EACH (probe, &coverage->probes)
            matches |= matches_any(&(string_list){pattern, 1, 1}, (*probe)->name);
        if (!matches)
            findings_add(coverage->findings, &no_probes, NULL, NULL,
                         "nothing that ran has a probe that matches '%s'", *pattern);
    }
    if (!coverage->probes.count && !coverage->options->probes.count)
        findings_add(coverage->findings, &no_probes, NULL, NULL, "nothing that ran has probes");
}

/* Without provider files, only what was watched can say which probes there are. */
static void report_blind_spots(struct coverage *coverage)
{
    size_t count = 0;

    VEC_EACH (process, coverage->outcome.untraced)
        count += process->hides_nothing ? 0 : process->count;
    VEC_EACH (object, &coverage->outcome.objects->list)
        count += (*object)->failure && (!(*object)->is_system || coverage->options->probes.count);
    if (count && !coverage->options->against.count)
        findings_add(coverage->findings, &incomplete, NULL, NULL,
                     "%zu %s not watched, so a silent probe may have been missed", count,
                     count == 1 ? "process or file was" : "processes or files were");
}

static void report(struct coverage *coverage)
{
    struct findings *findings = coverage->findings;
    const char *command = coverage->options->command[0];
    size_t probes_fired = 0, sites = 0, sites_fired = 0;
    int status = coverage->outcome.status;

    gather(coverage);
    VEC_EACH (probe, &coverage->probes) {
        probes_fired += (*probe)->has_fired;
        sites += (*probe)->targets.count;
        sites_fired += report_sites(coverage, *probe);
    }
    shortfalls_add(coverage->outcome.objects, coverage->outcome.untraced, findings);
    VEC_EACH (probe, &coverage->probes)
        if (!(*probe)->has_fired && must_fire(coverage, *probe))
            report_silence(coverage, *probe);
    report_patterns(coverage);
    report_blind_spots(coverage);
    if (WIFSIGNALED(status))
        findings_add(findings, &command_failed, NULL, NULL, "%s was killed by signal %d (%s)",
                     command, WTERMSIG(status), strsignal(WTERMSIG(status)));
    else if (status)
        findings_add(findings, &command_failed, NULL, NULL, "%s exited with status %d", command,
                     WEXITSTATUS(status));
    findings_tally(findings, coverage->probes.count, "probe", "probes");
    findings_tally(findings, probes_fired, "probe fired", "probes fired");
    findings_tally(findings, sites, "site", "sites");
    findings_tally(findings, sites_fired, "site fired", "sites fired");
}

static bool run(struct coverage *coverage, struct error *error)
{
    struct session_settings settings = {
        .observer = {.found = found, .hit = take_hit, .fired = take_sample, .context = coverage},
        .sharing = {.once = true, .only_traps = coverage->options->only_traps},
        .declared = &coverage->against,
        .clock = &coverage->clock,
    };
    struct session *session = coverage->session = session_new(&settings);

    clock_start(&coverage->clock, false);

    AUTO_CLOSE account = nested_open_account();
    if (!watch_load_declarations(coverage->options, &coverage->against, error) ||
        !guardian_fork(error) || !session_open(session, error) ||
        !session_launch(session, coverage->options, error) || !session_run(session, error))
        return false;
    coverage->outcome = session_outcome(session);
    if (!coverage->outcome.has_ended)
        return error_set(error, NULL, "stopped before the command ended");
    nested_give_account(account, coverage->outcome.objects, coverage->outcome.untraced,
                        coverage->samples.items);
    return true;
}

void cover(const struct cover_options *options, struct findings *findings)
{
    struct coverage coverage = {options->watch, options->allow_missing, options->lists_sites,
                                .findings = findings};
    AUTO_ERROR error = {0};

    if (run(&coverage, &error))
        report(&coverage);
    else
        findings_add_failure(findings, NULL, &error);
    VEC_EACH (probe, &coverage.probes)
        VEC_FREE(&(*probe)->targets);
    VEC_FREE(&coverage.probes);
    VEC_FREE(&coverage.samples);
    map_free(&coverage.probes_by_name);
    session_free(coverage.session);
    model_free(&coverage.against);
    arena_free(&coverage.arena);
}
