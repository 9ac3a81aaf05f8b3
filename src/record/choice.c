#include "record/choice.h"

#include "base/glob.h"
#include "base/text.h"
#include "record/process/target.h"

#define PYTHON_LINE "python:line"
#define POSTGRESQL_ABORT "postgresql:transaction__abort"
#define RUBY_C_RETURN "ruby:cmethod__return"

const struct rule nothing_to_record = {"no-probes", SEVERITY_WARNING, "There was nothing to record",
                                       "sdtkit list shows the probes of a program"};
static const struct rule needless_pattern = {"needless-pattern", SEVERITY_WARNING,
                                             "An option names no probe",
                                             "sdtkit list shows the probes of a program"};
static const struct rule missed_calls = {"missed-calls", SEVERITY_WARNING,
                                         "Python does not report every call",
                                         "record " PYTHON_LINE " too"};
static const struct rule quirk = {"quirk", SEVERITY_NOTE, "A program's probes need care", NULL};
static const struct rule undeclared = {"undeclared-probe", SEVERITY_NOTE,
                                       "Arguments have no names or types", NULL};

/* Probes that are armed like any other, but that their program fires only on request. */
static const struct {
    const char *probe;
    const char *message;
} dormant_probes[] = {
    {"ruby:method__entry", "Ruby fires the probes of its own methods only after the program has "
                           "run TracePoint.new {}.enable"},
    {"hotspot:method__entry",
     "Java fires the probes of methods, monitors and objects only with -XX:+DTraceMethodProbes, "
     "-XX:+DTraceMonitorProbes and -XX:+DTraceAllocProbes"},
};

/* Whether the user asked for this very probe, and not by a wildcard. */
static bool is_named(const struct choice *choice, const char *name)
{
    VEC_EACH (pattern, choice->probes)
        if (text_equal(*pattern, name))
            return true;
    return false;
}

static bool is_selected(const struct choice *choice, const char *name)
{
    if (matches_any(choice->skipped, name))
        return false;
    return !choice->probes->count || matches_any(choice->probes, name);
}

static bool python_needs_line(const struct choice *choice)
{
    return is_selected(choice, "python:function__entry") ||
           is_selected(choice, "python:function__return");
}

/* An error skips these two probes, and the span would then seem to hang. */
static bool postgresql_needs_abort(const struct choice *choice)
{
    return (is_selected(choice, "postgresql:query__done") ||
            is_selected(choice, "postgresql:lock__wait__done")) &&
           !matches_any(choice->skipped, POSTGRESQL_ABORT);
}

enum site_use choice_make(const struct choice *choice, struct target *target)
{
    const char *name = target->site->full_name;
    bool is_python_line = text_equal(name, PYTHON_LINE) && target->is_well_known;

    /* It is by far Python's most frequent probe, and function__entry has the same strings. */
    if (is_python_line && !is_named(choice, name))
        target_omit_strings(target);
    bool is_implied = text_equal(name, POSTGRESQL_ABORT) && postgresql_needs_abort(choice);
    if (!is_selected(choice, name) && !is_implied) {
        bool is_needed =
            is_python_line && python_needs_line(choice) && !matches_any(choice->skipped, name);

        return is_needed ? SITE_IS_ONLY_ARMED : SITE_IS_OFF;
    }
    if (text_equal(name, RUBY_C_RETURN) && !is_named(choice, name))
        return SITE_IS_OFF;
    if (matches_any(choice->stacks, name) && !target->site->is_sled)
        target_keep_stacks(target);
    return SITE_IS_RECORDED;
}

static bool has_probe(const struct objects *objects, const char *pattern)
{
    VEC_EACH (target, &objects->targets)
        if (fnmatch(pattern, (*target)->site->full_name, 0) == 0)
            return true;
    return false;
}

static bool was_armed(const struct objects *objects, const char *pattern)
{
    VEC_EACH (target, &objects->targets)
        if ((*target)->ways && fnmatch(pattern, (*target)->site->full_name, 0) == 0)
            return true;
    return false;
}

static void report_quirks(const struct choice *choice, const struct objects *objects,
                          struct findings *findings)
{
    if (was_armed(objects, "python:function__*") && has_probe(objects, PYTHON_LINE) &&
        !was_armed(objects, PYTHON_LINE))
        findings_add(findings, &missed_calls, NULL, NULL,
                     "CPython 3.11 fires python:function__entry and python:function__return "
                     "reliably only while " PYTHON_LINE " is on");
    if (has_probe(objects, RUBY_C_RETURN) && is_selected(choice, RUBY_C_RETURN) &&
        !is_named(choice, RUBY_C_RETURN))
        findings_add(findings, &quirk, NULL, NULL,
                     RUBY_C_RETURN " can crash Ruby 3.1, so it is off unless --probes names it");
    for (size_t i = 0; i < COUNT_OF(dormant_probes); i++)
        if (was_armed(objects, dormant_probes[i].probe))
            findings_add(findings, &quirk, NULL, NULL, "%s", dormant_probes[i].message);
}

static bool lacks_names(const struct target *target)
{
    return target->ways && target->plan.count && !target->declaration &&
           !target->wrong_declaration && !target->site->format;
}

static void report_undeclared(const struct objects *objects, struct findings *findings)
{
    VEC_EACH (each, &objects->targets) {
        const struct target *target = *each;

        if (!lacks_names(target))
            continue;

        struct finding *finding = findings_add(
            findings, &undeclared, &(struct location){.file = target->object->path}, NULL,
            "a probe with no declaration, such as %s, has only numbers for arguments",
            target->site->full_name);
        findings_hint(findings, finding,
                      "for names and strings, pass --against probes.d; sdtkit gen --declarations "
                      "drafts that file from the binary");
        return;
    }
}

void choice_report(const struct choice *choice, const struct objects *objects,
                   struct findings *findings)
{
    VEC_EACH (pattern, choice->probes)
        if (!has_probe(objects, *pattern))
            findings_add(findings, &nothing_to_record, NULL, NULL, "no probe matches '%s'",
                         *pattern);
    VEC_EACH (pattern, choice->skipped)
        if (!has_probe(objects, *pattern))
            findings_add(findings, &needless_pattern, NULL, NULL, "no probe matches --skip '%s'",
                         *pattern);
    VEC_EACH (pattern, choice->stacks)
        if (!was_armed(objects, *pattern))
            findings_add(findings, &needless_pattern, NULL, NULL,
                         "no recorded probe matches --stack '%s'", *pattern);
    report_quirks(choice, objects, findings);
    report_undeclared(objects, findings);
}
