#include "cli/reporting.h"

#include <string.h>

#include "base/file.h"
#include "cli/cli.h"

static bool add_file(struct reporting *reporting, const char *value)
{
    const char *command = reporting->findings.command, *colon = strchr(value, ':');

    if (!colon || !colon[1]) {
        cli_usage_error(command, "--report takes FORMAT:FILE, not '%s'", value);
        return false;
    }

    AUTO_FREE char *name = xstrndup(value, colon - value);
    int format = cli_choose(command, "--report", name, report_format_names);
    if (format >= 0)
        VEC_PUSH(&reporting->files, (struct report_file){format, colon + 1});
    return format >= 0;
}

bool reporting_take_option(struct reporting *reporting, int option, const char *value)
{
    int format;

    switch (option) {
    case OPTION_FORMAT:
        format = cli_choose(reporting->findings.command, "--format", value, report_format_names);
        reporting->format = format;
        return format >= 0;
    case OPTION_REPORT:
        return add_file(reporting, value);
    case OPTION_STRICT:
        reporting->findings.strict = true;
        return true;
    default:
        cli_try_help(reporting->findings.command);
        return false;
    }
}

bool reporting_spares(const struct reporting *reporting, const string_list *inputs)
{
    AUTO_ERROR error = {0};

    VEC_EACH (file, &reporting->files) {
        VEC_EACH (input, inputs) {
            if (!file_refuse_same(file->path, *input, &error)) {
                cli_fail(&error);
                return false;
            }
        }
    }
    return true;
}

int reporting_list_rules(const struct rule *rules, size_t count)
{
    for (const struct rule *rule = rules; rule < rules + count; rule++)
        printf("%-23s%-9s%s\n", rule->name, severity_name(rule->severity), rule->summary);
    return EXIT_FINE;
}

int reporting_finish(const struct reporting *reporting)
{
    const struct findings *findings = &reporting->findings;
    int status = findings_status(findings);

    VEC_EACH (file, &reporting->files) {
        AUTO_BUF report = {0};
        AUTO_ERROR error = {0};

        report_put(&report, findings, file->format);
        if (!file_write(file->path, buf_text(&report), report.length, &error))
            status = cli_fail(&error);
    }
    report_print(findings, reporting->format);
    return status;
}

void reporting_free(struct reporting *reporting)
{
    findings_free(&reporting->findings);
    VEC_FREE(&reporting->files);
}
