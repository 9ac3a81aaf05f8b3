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
    "usage: sdtkit report [OPTION]... [TRACE]\n"
    "\n"
    "Times the spans between paired probes, such as x_start and x_done, and names the slowest.\n"
    "With kernel events, it splits the time of each span, process and thread into own code,\n"
    "kernel and each kind of wait, and times the system calls.\n"
    "\n" FORMAT_USAGE FILTER_USAGE PAIR_USAGE BY_USAGE
    "  --full             show every table, pair and probe, and not just a screen or two\n"
    "  --slowest=N|all    list so many of each pair's longest spans, with their arguments\n"
    "  --labels=N|all     show so many labels of each pair, those with the most time first\n"
    "  --threads=N|all    show so many of the busiest threads, with their spans\n"
    "  --processes=N|all  show so many of the busiest processes, besides their ancestors\n"
    "  --calls=N|all      show so many system calls of each pair and process\n"
    "  --require=COND     exit with 1 unless it holds: 'app:request.p99 < 5ms'; may be repeated\n"
    "  --baseline=TRACE   compare with this run; allows --require='app:request.p99 < +10%'\n"
    "\n"
    "Examples:\n"
    "  sdtkit report trace\n"
    "  sdtkit report --process=cc1 --from=1.5 --to=2 trace\n"
    "  sdtkit report --format=json trace | jq '.spans[] | {name, total, time}'\n";

static bool take_limit(const char *command, const char *option, const char *value,
                       struct text_limit *limit)
{
    uint64_t number = SIZE_MAX;
    const char *rest = strcmp(value, "all") != 0 ? parse_decimal(value, &number) : "";

    *limit = (struct text_limit){number < SIZE_MAX ? number : SIZE_MAX, .is_asked = true};
    if (rest && !*rest)
        return true;
    cli_usage_error(command, "%s takes a number or all, not '%s'", option, value);
    return false;
}

/* Gives a limit that has no option of its own the default: `brief` rows, or `full` with --full. */
static void settle_limit(struct text_limit *limit, bool is_full, size_t brief, size_t full)
{
    if (!limit->is_asked)
        *limit = (struct text_limit){is_full ? full : brief, .is_asked = is_full};
}

static void settle_limits(struct text_options *text, struct span_options *spans)
{
    settle_limit(&text->threads, text->is_full, 5, 10);
    settle_limit(&text->processes, text->is_full, 10, 20);
    settle_limit(&text->calls, text->is_full, 5, 10);
    settle_limit(&text->labels, text->is_full, 10, 10);
    if (text->slowest.is_asked)
        spans->slowest = text->slowest.rows;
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

static bool take_option(struct reading *reading, struct text_options *text, struct gate *gate,
                        int option, char *value)
{
    switch (option) {
    case 't':
        return take_limit(reading->command, "--threads", value, &text->threads);
    case 'n':
        return take_limit(reading->command, "--processes", value, &text->processes);
    case 'c':
        return take_limit(reading->command, "--calls", value, &text->calls);
    case 'l':
        return take_limit(reading->command, "--labels", value, &text->labels);
    case 's':
        return take_limit(reading->command, "--slowest", value, &text->slowest);
    case 'u':
        text->is_full = true;
        return true;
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

static int print_report(struct reading *reading, const struct text_options *text,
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
        summary_print_text(&summary, gate->baseline ? &baseline : NULL, text, stdout);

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
                                            {"full", no_argument, NULL, 'u'},
                                            {"threads", required_argument, NULL, 't'},
                                            {"processes", required_argument, NULL, 'n'},
                                            {"calls", required_argument, NULL, 'c'},
                                            {"labels", required_argument, NULL, 'l'},
                                            {"slowest", required_argument, NULL, 's'},
                                            {"require", required_argument, NULL, 'r'},
                                            {"baseline", required_argument, NULL, 'B'},
                                            {0}};
    struct text_options text = {0};
    __attribute__((cleanup(gate_free))) struct gate gate = {0};
    AUTO_READING reading = {
        .command = argv[0],
        .filter = FILTER_NONE,
        .spans = REPORT_SPAN_OPTIONS,
    };

    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (!take_option(&reading, &text, &gate, option, optarg))
            return EXIT_TROUBLE;
    }
    settle_limits(&text, &reading.spans);
    VEC_EACH (condition, &gate.conditions)
        if (condition->is_relative && !gate.baseline)
            return cli_usage_error(argv[0], "'%s' needs --baseline", condition->text);
    if (!reading_start(&reading, argc - optind, argv + optind))
        return EXIT_TROUBLE;
    return print_report(&reading, &text, &gate);
}
