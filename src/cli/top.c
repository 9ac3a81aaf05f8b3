#include "live/top.h"

#include "base/terminal.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/reading.h"
#include "cli/recording.h"

enum {
    DEFAULT_LABELS = 5,
};

static const uint64_t least_interval = NANOSECONDS_PER_SECOND / 10,
                      greatest_interval = NANOSECONDS_PER_SECOND * 60 * 60;

static const char usage[] =
    "usage: sdtkit top [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "       sdtkit top [OPTION]... --pid PID [--pid PID]...\n"
    "\n"
    "Shows live rates of probes, and percentiles of spans and their labels. Writes no trace.\n"
    "On a terminal it redraws; into a pipe it prints a line for each interval.\n"
    "\n"
    "  --interval TIME        the length of an interval (default 1s)\n"
    "  --format FORMAT        text (the default) or json\n"
    "  --by SPAN=ARG          name each SPAN by this argument, in place of its @label\n"
    "  --labels N             how many labels of each span, those with the most time first (5)\n"
    "  --pair BEGIN,END, --key SPAN=ARG\n"
    "                         match spans as sdtkit report does with these\n"
    "\n" RECORDING_USAGE "\n"
    "Examples:\n"
    "  sdtkit top -- ./server\n"
    "  sudo sdtkit top --probes 'postgresql:query__[sd]*' --pid 4242\n"
    "  sdtkit top --format=json --pid 4242 | jq '.spans[0].p99'\n";

static bool take_interval(struct top_options *options, const char *command, const char *value)
{
    if (parse_time(value, &options->interval) && options->interval >= least_interval &&
        options->interval <= greatest_interval)
        return true;
    cli_usage_error(command, "--interval takes a time from 100ms to an hour, not '%s'", value);
    return false;
}

static bool take_labels(struct top_options *options, const char *command, const char *value)
{
    uint64_t count;

    if (!text_equal(parse_decimal(value, &count), "")) {
        cli_usage_error(command, "--labels takes a number, not '%s'", value);
        return false;
    }
    options->style.labels = count < MAX_GROUPS ? count : MAX_GROUPS;
    return true;
}

static bool take_option(struct top_options *options, struct record_options *recording,
                        const char *command, int option, char *value)
{
    static const char *const formats[] = {"text", "json", NULL};

    switch (option) {
    case 'i':
        return take_interval(options, command, value);
    case 'l':
        return take_labels(options, command, value);
    case 'P':
        return reading_take_pair(command, value, &options->spans.pairs);
    case 'k':
        return reading_take_argument(command, "--key", value, &options->spans.keys);
    case 'b':
        return reading_take_argument(command, "--by", value, &options->spans.labels);
    case 'f': {
        int format = cli_choose(command, "--format", value, formats);

        options->style.as_json = format == 1;
        return format >= 0;
    }
    default:
        return recording_take_option(recording, command, option, value);
    }
}

static int run(int argc, char **argv, struct top_options *options, struct record_options *recording)
{
    static const struct option long_options[] = {
        {"by", required_argument, NULL, 'b'},
        {"format", required_argument, NULL, 'f'},
        {"interval", required_argument, NULL, 'i'},
        {"key", required_argument, NULL, 'k'},
        {"labels", required_argument, NULL, 'l'},
        {"pair", required_argument, NULL, 'P'},
        RECORDING_OPTIONS,
        {0},
    };

    for (int option;
         (option = getopt_long(argc, argv, RECORDING_LETTERS, long_options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (!take_option(options, recording, argv[0], option, optarg))
            return EXIT_TROUBLE;
    }
    if ((optind < argc) == (recording->pids.count > 0))
        return cli_usage_error(argv[0], "give either a command or --pid");
    recording->watch.command = argv + optind;
    options->style.redraws = !options->style.as_json && terminal_is_smart(stdout);
    /* A program that reads our lines must not find the command's output among them. */
    recording->watch.diverts_output = !options->style.redraws;

    struct findings findings = {.command = argv[0]};
    AUTO_ERROR error = {0};
    int status = top(options, recording, &findings, &error);
    return recording_finish(&findings, NULL, &error, status);
}

int cli_top(int argc, char **argv)
{
    struct top_options options = {.interval = NANOSECONDS_PER_SECOND,
                                  .style.labels = DEFAULT_LABELS};
    struct record_options recording = RECORDING_DEFAULTS;
    int status = run(argc, argv, &options, &recording);

    recording_options_free(&recording);
    span_options_free(&options.spans);
    return status;
}
