#include "verify/check.h"

#include <string.h>

#include "base/glob.h"

static const struct probe *find(const struct model *model, const char *full_name)
{
    return map_get(&model->by_full_name, full_name, strlen(full_name));
}

bool check_may_be_absent(const struct check *check, const char *full_name)
{
    const struct probe *probe = find(&check->against, full_name);

    if (!probe)
        probe = find(&check->in_notes, full_name);
    return (probe && probe->optional) || matches_any(&check->options->allow_missing, full_name);
}

const struct probe *check_declaration(const struct check *check, const struct use *use)
{
    const struct probe *probe = find(&check->against, use->site->full_name);

    return probe ? probe : use->site->declaration;
}

const char *check_describe_declaration(struct check *check, const struct probe *probe)
{
    return probe->line ? arena_printf(&check->arena, "at %s:%u", probe->file, probe->line)
                       : arena_printf(&check->arena, "in the note of %s", probe->file);
}

void finding_set_source(struct check *check, struct finding *finding, const struct probe *probe)
{
    if (probe && probe->line)
        finding->source = location_copy(
            &(struct location){.file = probe->file, .line = probe->line, .column = probe->column},
            &check->findings->arena);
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
    finding_set_source(check, finding, check_declaration(check, use));
    return finding;
}

struct uses uses_in_file(const struct use_list *list, size_t start)
{
    struct uses run = {list->uses.items + start, 1};

    while (start + run.count < list->uses.count && run.items[run.count].file == run.items->file)
        run.count++;
    return run;
}

struct uses uses_in_binary(const struct use_list *list, size_t start)
{
    struct uses run = {list->uses.items + start, 1};

    while (start + run.count < list->uses.count && run.items[run.count].binary == run.items->binary)
        run.count++;
    return run;
}
