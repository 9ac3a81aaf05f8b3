#include "findings/findings.h"

#include <string.h>

static const struct rule unreadable_input = {
    "unreadable-input", SEVERITY_TROUBLE, "An input could not be read, so the check is incomplete",
    NULL};

bool rules_have(const struct rule *rules, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (!strcmp(name, rules[i].name))
            return true;
    return false;
}

struct subject *findings_subject(struct findings *findings, const char *name)
{
    size_t length = strlen(name);
    struct subject *subject = map_get(&findings->subjects_by_name, name, length);

    if (!subject) {
        subject = arena_alloc(&findings->arena, sizeof *subject);
        subject->name = arena_strdup(&findings->arena, name);
        *map_slot(&findings->subjects_by_name, subject->name, length) = subject;
        VEC_PUSH(&findings->subjects, subject);
    }
    return subject;
}

static bool is_ignored(const struct findings *findings, const struct rule *rule)
{
    VEC_EACH (name, &findings->ignored)
        if (!strcmp(*name, rule->name))
            return rule->severity != SEVERITY_TROUBLE;
    return false;
}

static const char *subject_name(struct findings *findings, const struct finding *finding)
{
    struct location file = finding->location;

    if (finding->probe)
        return finding->probe;
    if (!file.package && !file.file)
        return findings->command;
    file.line = 0;
    return location_label(&file, &findings->arena);
}

static void keep(struct findings *findings, struct finding *finding)
{
    struct subject *subject = findings_subject(findings, subject_name(findings, finding));

    if (subject->last)
        subject->last->next_of_subject = finding;
    else
        subject->first = finding;
    subject->last = finding;
    findings->counts[finding->severity]++;
    VEC_PUSH(&findings->list, finding);
}

struct finding *findings_add(struct findings *findings, const struct rule *rule,
                             const struct location *location, const char *probe, const char *format,
                             ...)
{
    struct arena *arena = &findings->arena;
    struct finding *finding = arena_alloc(arena, sizeof *finding);
    bool is_raised = findings->strict && rule->severity == SEVERITY_WARNING;
    va_list arguments;

    *finding = (struct finding){
        .rule = rule,
        .severity = is_raised ? SEVERITY_ERROR : rule->severity,
        .location = location ? location_copy(location, arena) : (struct location){0},
        .label = location ? location_label(location, arena) : findings->command,
        .probe = probe ? arena_strdup(arena, probe) : NULL,
        .hint = rule->hint,
    };
    va_start(arguments, format);
    finding->message = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    if (is_ignored(findings, rule))
        findings->ignored_count++;
    else
        keep(findings, finding);
    return finding;
}

void findings_hint(struct findings *findings, struct finding *finding, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    finding->hint = arena_vprintf(&findings->arena, format, arguments);
    va_end(arguments);
}

void findings_set_source(struct findings *findings, struct finding *finding,
                         const struct probe *declaration)
{
    if (!declaration || !declaration->line)
        return;

    struct location source = {
        .file = declaration->file, .line = declaration->line, .column = declaration->column};
    finding->source = location_copy(&source, &findings->arena);
}

void findings_add_failure(struct findings *findings, const struct location *location,
                          const struct error *error)
{
    struct location place = {.file = error->place};
    struct finding *finding = findings_add(
        findings, &unreadable_input, error->place ? &place : location, NULL, "%s", error->message);

    if (error->hint)
        findings_hint(findings, finding, "%s", error->hint);
}

void findings_tally(struct findings *findings, size_t count, const char *singular,
                    const char *plural)
{
    VEC_PUSH(&findings->tallies, (struct tally){singular, plural, count});
}

size_t findings_error_count(const struct findings *findings)
{
    return findings->counts[SEVERITY_ERROR] + findings->counts[SEVERITY_TROUBLE];
}

int findings_status(const struct findings *findings)
{
    if (findings->counts[SEVERITY_TROUBLE])
        return EXIT_TROUBLE;
    return findings->counts[SEVERITY_ERROR] ? EXIT_FAULT : EXIT_FINE;
}

void findings_free(struct findings *findings)
{
    VEC_FREE(&findings->ignored);
    VEC_FREE(&findings->list);
    VEC_FREE(&findings->subjects);
    VEC_FREE(&findings->tallies);
    map_free(&findings->subjects_by_name);
    arena_free(&findings->arena);
}
