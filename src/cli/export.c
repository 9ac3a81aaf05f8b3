#include "analyse/export/perfetto.h"
#include "base/file.h"
#include "cli/cli.h"
#include "cli/reading.h"

static const char usage[] =
    "usage: sdtkit export [OPTION]... TRACE\n"
    "\n"
    "Writes a trace as Trace Event JSON, which Perfetto (ui.perfetto.dev) opens.\n"
    "\n"
    "  -o, --output=FILE  where to write it, instead of standard output\n" FILTER_USAGE PAIR_USAGE
        BY_USAGE "\n"
    "Examples:\n"
    "  sdtkit export -o trace.json trace\n"
    "  sdtkit export --from=1.5 --to=2 trace | gzip >part.json.gz\n";

static bool write_export(void *context, FILE *stream, struct error *error)
{
    struct reading *reading = context;

    return export_trace(&reading->selection, &reading->spans, stream, error);
}

int cli_export(int argc, char **argv)
{
    static const struct option options[] = {
        FILTER_OPTIONS, PAIR_OPTIONS, BY_OPTION, {"output", required_argument, NULL, 'o'}, {0}};
    AUTO_READING reading = {.command = argv[0], .filter = FILTER_NONE};
    AUTO_ERROR error = {0};
    const char *output = NULL;

    for (int option; (option = getopt_long(argc, argv, "ho:", options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option == 'o')
            output = optarg;
        else if (!reading_take_option(&reading, option, optarg))
            return EXIT_TROUBLE;
    }
    if (!reading_start(&reading, argc - optind, argv + optind))
        return EXIT_TROUBLE;

    bool is_written = output ? reading_write(&reading, output, write_export, &reading, &error)
                             : write_export(&reading, stdout, &error);
    return is_written ? reading_finish(&reading) : cli_fail(&error);
}
