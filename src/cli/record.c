#include <limits.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/watching.h"
#include "record/record.h"
#include "runtime/ring.h"
#include "verify/report.h"

enum {
    DEFAULT_BUFFER_SIZE = 1 << 20,
    MAX_BUFFER_SIZE = 1 << 28,
    MAX_DURATION = 1000 * 1000 * 1000,
};

static const char usage[] =
    "usage: sdtkit record -o TRACE [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "       sdtkit record -o TRACE [OPTION]... --pid PID\n"
    "\n"
    "Writes each hit of each probe, in the command and all that it starts, to the directory "
    "TRACE.\n"
    "Needs no root. Read the trace with sdtkit dump or sdtkit report.\n"
    "\n"
    "  -o, --output TRACE     a new directory\n"
    "  -f, --force            replace TRACE if it is a trace\n"
    "  --probes GLOB          record only the probes whose provider:probe matches\n"
    "  --against FILE.d       take the names and types of arguments from this provider "
    "file\n" WATCHING_USAGE
    "  -p, --pid PID          record a running process until it ends or you interrupt\n"
    "  --duration SECONDS     stop recording after this long\n"
    "  --discard              drop and count events when a buffer is full, rather than wait\n"
    "  --buffer-size SIZE     of each thread's buffer: a power of two, 128K to 256M (default 1M)\n"
    "\n"
    "Exit status: the command's; or 2 if that is 0 and the trace could not be written.\n";

/* Returns what the option takes if the value is not that, or NULL. */
static const char *take_number(struct record_options *options, int option, const char *value)
{
    char *end;

    if (option == 't') {
        options->duration = strtod(value, &end);
        return !*end && options->duration > 0 && options->duration <= MAX_DURATION
                   ? NULL
                   : "--duration takes a positive number of seconds";
    }

    long long number = strtoll(value, &end, 10);
    if (option == 'p') {
        options->pid = (pid_t)number;
        return !*end && number > 0 && number <= INT_MAX ? NULL : "--pid takes a process ID";
    }

    int shift = !*end ? 0 : !strcasecmp(end, "K") ? 10 : !strcasecmp(end, "M") ? 20 : -1;
    uint64_t size = shift < 0 || number < 0 || number > INT_MAX ? 0 : (uint64_t)number << shift;
    options->buffer_size = size;
    return size >= RING_MIN_SIZE && size <= MAX_BUFFER_SIZE && !(size & (size - 1))
               ? NULL
               : "--buffer-size takes a power of two from 128K to 256M";
}

static int record_and_summarise(const char *command, const struct record_options *options)
{
    struct findings findings = {.command = command};
    AUTO_BUF summary = {0};
    AUTO_ERROR error = {0};
    int status = record(options, &findings, &summary, &error);

    report_print_findings(stderr, &findings, SEVERITY_NOTE, SEVERITY_TROUBLE);
    if (summary.length)
        fprintf(stderr, "%s: %s\n", command, summary.data);

    int own_status = error.message ? cli_fail(&error) : findings_status(&findings);
    findings_free(&findings);
    return status ? status : own_status;
}

static int run(int argc, char **argv, struct record_options *options)
{
    static const struct option long_options[] = {
        {"buffer-size", required_argument, NULL, 'b'},
        {"discard", no_argument, NULL, 'd'},
        {"duration", required_argument, NULL, 't'},
        {"force", no_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"pid", required_argument, NULL, 'p'},
        WATCHING_OPTIONS,
        {0},
    };

    for (int option;
         (option = getopt_long(argc, argv, WATCHING_LETTERS "fo:p:", long_options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option == 'b' || option == 'p' || option == 't') {
            const char *fault = take_number(options, option, optarg);

            if (fault)
                return cli_usage_error(argv[0], "%s, not '%s'", fault, optarg);
        } else if (option == 'd') {
            options->discard = true;
        } else if (option == 'f') {
            options->replace = true;
        } else if (option == 'o') {
            options->path = optarg;
        } else if (!watching_take_option(&options->watch, option, optarg)) {
            return cli_try_help(argv[0]);
        }
    }
    if (!options->path)
        return cli_usage_error(argv[0], "name the trace with -o TRACE");
    if ((optind < argc) == (options->pid != 0))
        return cli_usage_error(argv[0], "give either a command or --pid");
    options->watch.command = argv + optind;
    return record_and_summarise(argv[0], options);
}

int cli_record(int argc, char **argv)
{
    struct record_options options = {.buffer_size = DEFAULT_BUFFER_SIZE};
    int status = run(argc, argv, &options);

    watch_options_free(&options.watch);
    return status;
}
