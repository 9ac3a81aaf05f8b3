#include <string.h>

#include "analyse/report/summary-json.h"
#include "analyse/report/summary-text.h"
#include "cli/cli.h"
#include "cli/reading.h"

static const char usage[] =
    "usage: sdtkit report [OPTION]... TRACE\n"
    "\n"
    "Counts a trace's events, and times the spans between paired probes, such as x_start and\n"
    "x_done. With kernel events, it splits the time of each span, process and thread into own\n"
    "code, kernel and each kind of wait, and times the system calls.\n"
    "\n" FORMAT_USAGE FILTER_USAGE PAIR_USAGE BY_USAGE
    "  --threads=N|all    how many of the busiest threads the text shows (10)\n"
    "  --processes=N|all  how many of the busiest processes, besides their ancestors (20)\n"
    "  --calls=N|all      how many of the longest system calls, in each list (10)\n"
    "  --labels=N|all     how many labels of each span, those with the most time first (10)\n"
    "  --slowest=N|all    list so many of each pair's longest spans, with their arguments\n"
    "\n"
    "Examples:\n"
    "  sdtkit report trace\n"
    "  sdtkit report --process=cc1 --from=1.5 --to=2 trace\n"
    "  sdtkit report --format=json trace | jq '.spans[] | {name, total, time}'\n";

static bool take_limit(const char *command, const char *option, const char *value, size_t *limit)
{
    uint64_t number = SIZE_MAX;
    const char *rest = strcmp(value, "all") != 0 ? parse_decimal(value, &number) : "";

    *limit = number < SIZE_MAX ? number : SIZE_MAX;
    if (rest && !*rest)
        return true;
    cli_usage_error(command, "%s takes a number or all, not '%s'", option, value);
    return false;
}

static bool take_option(struct reading *reading, struct text_limits *limits, int option,
                        char *value)
{
    switch (option) {
    case 't':
        return take_limit(reading->command, "--threads", value, &limits->threads);
    case 'n':
        return take_limit(reading->command, "--processes", value, &limits->processes);
    case 'c':
        return take_limit(reading->command, "--calls", value, &limits->calls);
    case 'l':
        return take_limit(reading->command, "--labels", value, &limits->labels);
    case 's':
        limits->lists_all_slowest = true;
        return take_limit(reading->command, "--slowest", value, &reading->spans.slowest);
    default:
        return reading_take_option(reading, option, value);
    }
}

static int print_report(struct reading *reading, const struct text_limits *limits)
{
    __attribute__((cleanup(summary_free))) struct summary summary = {0};
    AUTO_ERROR error = {0};

    if (!summarise(&summary, &reading->selection, &reading->spans, NULL, &error))
        return cli_fail(&error);
    if (reading->as_json)
        summary_print_json(&summary, stdout);
    else
        summary_print_text(&summary, limits, stdout);
    return reading_finish(reading);
}

int cli_report(int argc, char **argv)
{
    static const struct option options[] = {FILTER_OPTIONS,
                                            FORMAT_OPTION,
                                            PAIR_OPTIONS,
                                            BY_OPTION,
                                            {"threads", required_argument, NULL, 't'},
                                            {"processes", required_argument, NULL, 'n'},
                                            {"calls", required_argument, NULL, 'c'},
                                            {"labels", required_argument, NULL, 'l'},
                                            {"slowest", required_argument, NULL, 's'},
                                            {0}};
    struct text_limits limits = {.threads = 10, .processes = 20, .calls = 10, .labels = 10};
    AUTO_READING reading = {
        .command = argv[0],
        .filter = FILTER_NONE,
        .spans = {.sums_labels = true, .slowest = 3},
    };

    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (!take_option(&reading, &limits, option, optarg))
            return EXIT_TROUBLE;
    }
    if (!reading_start(&reading, argc - optind, argv + optind))
        return EXIT_TROUBLE;
    return print_report(&reading, &limits);
}
