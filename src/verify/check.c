#include "verify/check.h"

#include "base/glob.h"

bool check_may_be_absent(const struct check *check, const char *full_name)
{
    const struct probe *probe = name_get(&check->against.by_full_name, full_name);

    if (!probe)
        probe = name_get(&check->in_notes.by_full_name, full_name);
    return (probe && probe->optional) || matches_any(&check->options->allow_missing, full_name);
}

const struct probe *check_declaration(const struct check *check, const struct use *use)
{
    const struct probe *probe = model_find(&check->against, use->site->provider, use->site->name);

    return probe ? probe : use->site->declaration;
}

const char *check_describe_declaration(struct check *check, const struct probe *probe)
{
    if (probe->line)
        return arena_printf(&check->arena, "at %s:%u", probe->file, probe->line);
    return arena_printf(&check->arena, "in the note of %s", probe->file);
}

const struct location *check_whole_set(struct check *check)
{
    const struct verify_options *options = check->options;

    if (options->paths.count + options->roots.count != 1)
        return NULL;

    struct location *location = arena_alloc(&check->arena, sizeof *location);
    location->file = options->paths.count ? options->paths.items[0] : options->roots.items[0];
    return location;
}

struct finding *check_report(struct check *check, const struct rule *rule, const struct use *use,
                             const char *format, ...)
{
    const char *name = use->site->full_name;
    AUTO_BUF message = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&message, format, arguments);
    va_end(arguments);

    struct finding *finding = findings_add(check->findings, rule, &use->binary->location, name,
                                           "%s %s", name, buf_text(&message));
    findings_set_source(check->findings, finding, check_declaration(check, use));
    return finding;
}

void check_report_limit(struct check *check, const struct location *location, const char *message)
{
    AUTO_ERROR error = {0};

    error_set(&error, NULL, "%s", message);
    findings_add_failure(check->findings, location, &error);
}
