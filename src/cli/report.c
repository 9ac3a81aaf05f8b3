#include <string.h>

#include "analyse/summary.h"
#include "cli/cli.h"
#include "cli/reading.h"

static const char usage[] =
    "usage: sdtkit report [OPTION]... TRACE\n"
    "\n"
    "Counts a trace's events, and times the spans between paired probes, such as x_start and\n"
    "x_done, x_entry and x_return, or x_begin and x_end.\n"
    "\n" READING_USAGE
    "  --pair=BEGIN,END   also time the spans between these two provider:probe; may be repeated\n"
    "  --threads=N|all    how many of the busiest threads the text shows (10)\n";

struct report_options {
    pair_requests pairs;
    size_t max_threads;
};

static void report_options_free(struct report_options *options)
{
    VEC_FREE(&options->pairs);
}

static bool take_pair(const char *command, char *value, pair_requests *pairs)
{
    char *comma = strchr(value, ',');

    if (!comma) {
        cli_usage_error(command, "--pair takes BEGIN,END, not '%s'", value);
        return false;
    }
    *comma = '\0';
    VEC_PUSH(pairs, (struct pair_request){value, comma + 1});
    return true;
}

static bool take_threads(const char *command, const char *value, size_t *max_threads)
{
    uint64_t number = SIZE_MAX;
    const char *rest = strcmp(value, "all") != 0 ? parse_decimal(value, &number) : "";

    *max_threads = number < SIZE_MAX ? number : SIZE_MAX;
    if (rest && !*rest)
        return true;
    cli_usage_error(command, "--threads takes a number or all, not '%s'", value);
    return false;
}

static int print_report(struct reading *reading, const struct report_options *options)
{
    __attribute__((cleanup(summary_free))) struct summary summary = {0};
    AUTO_ERROR error = {0};

    if (!summarise(&summary, &reading->selection, &options->pairs, &error))
        return cli_fail(&error);
    if (reading->as_json)
        summary_print_json(&summary, stdout);
    else
        summary_print_text(&summary, options->max_threads, stdout);
    return reading_finish(reading);
}

int cli_report(int argc, char **argv)
{
    static const struct option options[] = {READING_OPTIONS,
                                            {"pair", required_argument, NULL, 'p'},
                                            {"threads", required_argument, NULL, 't'},
                                            {0}};
    __attribute__((cleanup(report_options_free))) struct report_options own = {.max_threads = 10};
    AUTO_READING reading = {.command = argv[0], .filter = FILTER_NONE};

    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);

        bool is_taken = option == 'p'   ? take_pair(argv[0], optarg, &own.pairs)
                        : option == 't' ? take_threads(argv[0], optarg, &own.max_threads)
                                        : reading_take_option(&reading, option, optarg);
        if (!is_taken)
            return EXIT_TROUBLE;
    }
    if (!reading_start(&reading, argc - optind, argv + optind))
        return EXIT_TROUBLE;
    return print_report(&reading, &own);
}
