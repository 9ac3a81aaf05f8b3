#include "cli/recording.h"

#include <limits.h>

#include "cli/cli.h"
#include "findings/report.h"

enum {
    MAX_DURATION = 1000 * 1000 * 1000,
};

static bool take_duration(struct record_options *options, const char *command, const char *value)
{
    char *end;

    options->duration = strtod(value, &end);
    if (!*end && options->duration > 0 && options->duration <= MAX_DURATION)
        return true;
    cli_usage_error(command, "--duration takes a positive number of seconds, not '%s'", value);
    return false;
}

static bool take_pid(struct record_options *options, const char *command, const char *value)
{
    char *end;
    long long number = strtoll(value, &end, 10);

    VEC_PUSH(&options->pids, (pid_t)number);
    if (!*end && number > 0 && number <= INT_MAX)
        return true;
    cli_usage_error(command, "--pid takes a process ID, not '%s'", value);
    return false;
}

bool recording_take_option(struct record_options *options, const char *command, int option,
                           const char *value)
{
    switch (option) {
    case 't':
        return take_duration(options, command, value);
    case 'p':
        return take_pid(options, command, value);
    case 'u':
        options->watch.user = value;
        return true;
    case 'x':
        VEC_PUSH(&options->skipped, value);
        return true;
    default:
        if (watching_take_option(&options->watch, option, value))
            return true;
        cli_try_help(command);
        return false;
    }
}

int recording_finish(struct findings *findings, const char *summary, const struct error *error,
                     int status)
{
    report_print_findings(stderr, findings, SEVERITY_NOTE, SEVERITY_TROUBLE);
    if (summary)
        fprintf(stderr, "%s: %s\n", findings->command, summary);

    int own_status = error->message ? cli_fail(error) : findings_status(findings);
    findings_free(findings);
    return status ? status : own_status;
}

void recording_options_free(struct record_options *options)
{
    VEC_FREE(&options->pids);
    VEC_FREE(&options->skipped);
    watch_options_free(&options->watch);
}
