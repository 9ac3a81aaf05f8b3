#include <ctype.h>
#include <math.h>
#include <string.h>

#include "analyse/report/gate.h"
#include "analyse/report/summary-json.h"
#include "analyse/report/summary-text.h"
#include "base/diagnostic.h"
#include "base/text.h"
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
    "  --require=COND     exit with 1 unless it holds: 'app:request.p99 < 5ms'; may be repeated\n"
    "  --baseline=TRACE   compare with this run; allows --require='app:request.p99 < +10%'\n"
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

/* What --require and --baseline ask for. */
struct gate {
    condition_list conditions;
    const char *baseline;
};

static void gate_free(struct gate *gate)
{
    VEC_FREE(&gate->conditions);
}

static bool parse_condition_limit(struct condition *condition)
{
    const char *text = condition->limit_text;
    uint64_t number = 0;
    bool is_valid;

    if (*text == '+' || *text == '-') {
        char *end;

        condition->is_relative = true;
        condition->limit = strtod(text, &end);
        return isdigit((unsigned char)text[1]) && isfinite(condition->limit) &&
               text_equal(end, "%");
    }
    /* A time needs its unit: "p99 < 5" would otherwise mean seconds, and pass. */
    if (condition_is_on_time(condition))
        is_valid = text_ends_with(text, "s") && parse_time(text, &number);
    else
        is_valid = text_equal(parse_decimal(text, &number), "");
    condition->limit = (double)number;
    return is_valid;
}

static bool take_condition(const char *command, const char *text, struct gate *gate)
{
    struct condition condition;

    if (!condition_parse(&condition, text) || !parse_condition_limit(&condition)) {
        cli_usage_error(
            command, "--require takes a condition such as 'app:request.p99 < 5ms', not '%s'", text);
        return false;
    }
    VEC_PUSH(&gate->conditions, condition);
    return true;
}

static bool take_option(struct reading *reading, struct text_limits *limits, struct gate *gate,
                        int option, char *value)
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
    case 'r':
        return take_condition(reading->command, value, gate);
    case 'B':
        gate->baseline = value;
        return true;
    default:
        return reading_take_option(reading, option, value);
    }
}

static int check_conditions(const struct gate *gate, const struct summary *summary,
                            const struct summary *baseline)
{
    int status = EXIT_FINE;

    VEC_EACH (condition, &gate->conditions) {
        AUTO_BUF message = {0};

        buf_printf(&message, "'%s' fails: ", condition->text);
        if (condition_holds(condition, summary, baseline, &message))
            continue;
        diagnostic_print(stderr, summary->selection->path, SEVERITY_ERROR, message.data, NULL);
        status = EXIT_FAULT;
    }
    return status;
}

static int print_report(struct reading *reading, const struct text_limits *limits,
                        const struct gate *gate)
{
    AUTO_READING earlier = {0};
    __attribute__((cleanup(summary_free))) struct summary summary = {0};
    __attribute__((cleanup(summary_free))) struct summary baseline = {0};
    AUTO_ERROR error = {0};

    if (!summarise(&summary, &reading->selection, &reading->spans, NULL, &error))
        return cli_fail(&error);
    if (gate->baseline &&
        (!selection_open(&earlier.selection, gate->baseline, &reading->filter, &error) ||
         !summarise(&baseline, &earlier.selection, &reading->spans, NULL, &error)))
        return cli_fail(&error);
    if (reading->as_json)
        summary_print_json(&summary, stdout);
    else
        summary_print_text(&summary, limits, stdout);
    if (gate->baseline && !reading->as_json)
        print_comparison(&summary, &baseline, stdout);

    int status = reading_finish(reading);
    if (gate->baseline && status == EXIT_FINE)
        status = reading_finish(&earlier);
    return status == EXIT_FINE ? check_conditions(gate, &summary, &baseline) : status;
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
                                            {"require", required_argument, NULL, 'r'},
                                            {"baseline", required_argument, NULL, 'B'},
                                            {0}};
    struct text_limits limits = {.threads = 10, .processes = 20, .calls = 10, .labels = 10};
    __attribute__((cleanup(gate_free))) struct gate gate = {0};
    AUTO_READING reading = {
        .command = argv[0],
        .filter = FILTER_NONE,
        .spans = REPORT_SPAN_OPTIONS,
    };

    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (!take_option(&reading, &limits, &gate, option, optarg))
            return EXIT_TROUBLE;
    }
    VEC_EACH (condition, &gate.conditions)
        if (condition->is_relative && !gate.baseline)
            return cli_usage_error(argv[0], "'%s' needs --baseline", condition->text);
    if (!reading_start(&reading, argc - optind, argv + optind))
        return EXIT_TROUBLE;
    return print_report(&reading, &limits, &gate);
}
