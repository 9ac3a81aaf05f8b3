#include "analyse/export/csv.h"
#include "analyse/export/folded.h"
#include "analyse/export/perfetto.h"
#include "base/file.h"
#include "cli/cli.h"
#include "cli/reading.h"

static const char usage[] =
    "usage: sdtkit export [OPTION]... [TRACE]\n"
    "\n"
    "Writes a trace for other tools.\n"
    "\n"
    "  --format=FORMAT    json for Perfetto (the default), folded for a flame graph, or csv\n"
    "  -o, --output=FILE  where to write it, instead of standard output\n" FILTER_USAGE PAIR_USAGE
        BY_USAGE "\n"
    "Examples:\n"
    "  sdtkit export -o trace.json trace\n"
    "  sdtkit export --from=1.5 --to=2 trace | gzip >part.json.gz\n"
    "  sdtkit export --format=folded trace | flamegraph.pl --countname=ns >flames.svg\n";

typedef bool format_writer(struct selection *selection, const struct span_options *options,
                           FILE *stream, struct error *error);

static const char *const format_names[] = {"json", "folded", "csv", NULL};
static format_writer *const format_writers[] = {export_perfetto, export_folded, export_csv};

struct export_job {
    struct reading *reading;
    int format;
};

static bool write_export(void *context, FILE *stream, struct error *error)
{
    const struct export_job *job = context;

    return format_writers[job->format](&job->reading->selection, &job->reading->spans, stream,
                                       error);
}

static bool take_option(struct export_job *job, int option, char *value)
{
    if (option != 'f')
        return reading_take_option(job->reading, option, value);
    job->format = cli_choose(job->reading->command, "--format", value, format_names);
    return job->format >= 0;
}

int cli_export(int argc, char **argv)
{
    static const struct option options[] = {FILTER_OPTIONS,
                                            FORMAT_OPTION,
                                            PAIR_OPTIONS,
                                            BY_OPTION,
                                            {"output", required_argument, NULL, 'o'},
                                            {0}};
    AUTO_READING reading = {.command = argv[0], .filter = FILTER_NONE};
    AUTO_ERROR error = {0};
    struct export_job job = {.reading = &reading};
    const char *output = NULL;

    for (int option; (option = getopt_long(argc, argv, "ho:", options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option == 'o')
            output = optarg;
        else if (!take_option(&job, option, optarg))
            return EXIT_TROUBLE;
    }
    if (!reading_start(&reading, argc - optind, argv + optind))
        return EXIT_TROUBLE;

    bool is_written = output ? reading_write(&reading, output, write_export, &job, &error)
                             : write_export(&job, stdout, &error);
    return is_written ? reading_finish(&reading) : cli_fail(&error);
}
