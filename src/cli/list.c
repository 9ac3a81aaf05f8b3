#include <getopt.h>

#include "cli/cli.h"
#include "scan/listing.h"
#include "scan/scan.h"

static const char usage[] =
    "usage: sdtkit list [OPTION]... PATH...\n"
    "\n"
    "Lists the probe sites in ELF files, static archives, directories, RPMs, debs and tarballs.\n"
    "\n"
    "  --format=table   a table for each binary (the default)\n"
    "  --format=stap    what stap -L 'process(\"FILE\").mark(\"*\")' prints\n"
    "  --format=json    one object a line for each site; a baseline for sdtkit diff\n"
    "  --format=names   each provider:probe once, sorted\n"
    "  --types          show each argument's type and name\n"
    "  --lines          show each site's source line, where there is debugging information\n"
    "  --exclude GLOB   leave out the files whose paths match\n"
    "\n"
    "Examples:\n"
    "  sdtkit list ./shop\n"
    "  sdtkit list --format=json shop-1.0-1.x86_64.rpm >probes.json\n";

struct list_run {
    struct listing listing;
    string_list excluded;
    int status;
    bool saw_debug_file;
};

static void report_failure(void *context, const struct location *location,
                           const struct error *error)
{
    struct list_run *run = context;
    struct arena arena = {0};

    if (location_matches_any(location, &run->excluded))
        return;
    run->status =
        cli_fail(&(struct error){location_label(location, &arena), error->message, error->hint});
    arena_free(&arena);
}

static void list_file(void *context, struct scanned_file *file)
{
    struct list_run *run = context;

    if (location_matches_any(&file->location, &run->excluded))
        return;
    listing_add(&run->listing, file);
    run->saw_debug_file |= file->kind == FILE_DEBUG;
}

static int list(int argc, char **argv, struct list_run *run)
{
    static const char *const formats[] = {"table", "stap", "json", "names", NULL};
    static const struct option options[] = {
        {"exclude", required_argument, NULL, 'x'}, {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},          {"lines", no_argument, NULL, 'l'},
        {"types", no_argument, NULL, 't'},         {0},
    };
    struct scanner scanner = {.visit = list_file, .fail = report_failure, .context = run};
    int format = LISTING_TABLE;

    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option == 'x')
            VEC_PUSH(&run->excluded, optarg);
        else if (option == 'l')
            run->listing.shows_lines = true;
        else if (option == 't')
            run->listing.shows_types = true;
        else if (option != 'f')
            return cli_try_help(argv[0]);
        else if ((format = cli_choose(argv[0], "--format", optarg, formats)) < 0)
            return EXIT_TROUBLE;
    }
    if (optind == argc)
        return cli_usage_error(argv[0], "name a binary, a directory or a package");
    scanner.reads_debug_info = run->listing.shows_lines || run->listing.shows_types;
    if (scanner.reads_debug_info && format != LISTING_TABLE && format != LISTING_JSON)
        return cli_usage_error(argv[0], "--types and --lines need --format=table or json");

    run->listing.format = format;
    while (optind < argc && !ferror(stdout))
        scan_path(&scanner, argv[optind++]);
    progress_hide(&scanner.progress);
    listing_finish(&run->listing);
    if (format == LISTING_TABLE && !run->listing.site_count && run->status == EXIT_FINE)
        fprintf(stderr, "%s: no probes%s\n", argv[0],
                run->saw_debug_file ? "; separate debug files do not count" : "");
    return run->status;
}

int cli_list(int argc, char **argv)
{
    struct list_run run = {.listing.stream = stdout};
    int status = list(argc, argv, &run);

    VEC_FREE(&run.excluded);
    return status;
}
