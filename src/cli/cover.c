#include "cli/cli.h"
#include "cli/reporting.h"
#include "cli/watching.h"
#include "cover/cover.h"

static const char usage[] =
    "usage: sdtkit cover [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "\n"
    "Runs the command and all that it starts, and fails if a probe never fires. Needs no root.\n"
    "\n"
    "  --against FILE.d       require the probes that this provider file declares\n"
    "  --allow-missing GLOB   let probes whose provider:probe matches be silent or absent\n"
    "  --probes GLOB          check only the probes that match, even in system "
    "libraries\n" WATCHING_USAGE
    "  -q, --quiet            leave out the list of sites\n" REPORTING_USAGE "\n"
    "Exit status: 0 passed, 1 a probe never fired or the command failed, 2 it could not be run.\n"
    "\n"
    "Examples:\n"
    "  sdtkit cover --against probes.d -- make check\n"
    "  sdtkit cover --probes 'shop:order*' -- ./shop --self-test\n";

static int run(int argc, char **argv, string_list *allow_missing)
{
    static const struct option long_options[] = {
        {"allow-missing", required_argument, NULL, 'm'},
        {"quiet", no_argument, NULL, 'q'},
        WATCHING_OPTIONS,
        REPORTING_OPTIONS,
        {0},
    };
    AUTO_REPORTING reporting = {.findings.command = argv[0]};
    AUTO_WATCH_OPTIONS options = {0};
    struct cover_options cover_options = {&options, allow_missing, .lists_sites = true};

    for (int option;
         (option = getopt_long(argc, argv, WATCHING_LETTERS "q", long_options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option == 'm')
            VEC_PUSH(allow_missing, optarg);
        else if (option == 'q')
            cover_options.lists_sites = false;
        else if (!watching_take_option(&options, option, optarg) &&
                 !reporting_take_option(&reporting, option, optarg))
            return EXIT_TROUBLE;
    }
    if (optind == argc)
        return cli_usage_error(argv[0],
                               "name a command to run, as in 'sdtkit cover -- make check'");
    if (!reporting_spares(&reporting, &options.against))
        return EXIT_TROUBLE;
    options.command = argv + optind;

    /* A program that reads the report must not find the command's output in it. */
    options.diverts_output = reporting.format != REPORT_TEXT;
    cover(&cover_options, &reporting.findings);
    return reporting_finish(&reporting);
}

int cli_cover(int argc, char **argv)
{
    string_list allow_missing = {0};
    int status = run(argc, argv, &allow_missing);

    VEC_FREE(&allow_missing);
    return status;
}
