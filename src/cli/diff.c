#include "cli/cli.h"
#include "cli/reporting.h"
#include "verify/diff.h"
#include "verify/rules.h"

static const char usage[] =
    "usage: sdtkit diff [OPTION]... OLD NEW\n"
    "\n"
    "Fails if NEW lacks a probe of OLD, or changes its arguments. Each is a binary, a\n"
    "directory, a package, a provider file, or a baseline from 'sdtkit list --format=json'.\n"
    "\n"
    "  --allow-missing GLOB   let probes whose provider:probe matches be removed\n"
    "  -C, -I DIR, -D NAME    read provider files as sdtkit gen does\n"
    "  --ignore RULE          leave out the findings of a rule\n"
    "  --list-rules           print the rules\n" REPORTING_USAGE "\n"
    "Exit status: 0 compatible, 1 not compatible, 2 an input could not be read.\n"
    "\n"
    "Examples:\n"
    "  sdtkit diff shop-1.0-1.x86_64.rpm shop-1.1-1.x86_64.rpm\n"
    "  sdtkit diff probes.json ./shop\n";

static int run(int argc, char **argv, struct load_options *load, string_list *allow_missing)
{
    static const struct option options[] = {
        {"allow-missing", required_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},
        {"ignore", required_argument, NULL, 'i'},
        {"list-rules", no_argument, NULL, 'l'},
        REPORTING_OPTIONS,
        {0},
    };
    AUTO_REPORTING reporting = {.findings.command = argv[0]};

    for (int option; (option = getopt_long(argc, argv, "CD:I:h", options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option == 'l')
            return reporting_list_rules(diff_rules, DIFF_RULE_COUNT);
        if (load_options_add(load, option, optarg))
            continue;
        if (option == 'i')
            VEC_PUSH(&reporting.findings.ignored, optarg);
        else if (option == 'm')
            VEC_PUSH(allow_missing, optarg);
        else if (!reporting_take_option(&reporting, option, optarg))
            return EXIT_TROUBLE;
    }
    VEC_EACH (name, &reporting.findings.ignored)
        if (!rules_have(diff_rules, DIFF_RULE_COUNT, *name))
            return cli_usage_error(argv[0], "--list-rules has no rule '%s'", *name);
    if (argc - optind != 2)
        return cli_usage_error(argv[0], "name two inputs, the old and the new");

    const char *inputs[] = {argv[optind], argv[optind + 1]};
    if (!reporting_spares(&reporting, &(string_list){.items = inputs, .count = COUNT_OF(inputs)}))
        return EXIT_TROUBLE;

    diff(inputs[0], inputs[1], load, allow_missing, &reporting.findings);
    return reporting_finish(&reporting);
}

int cli_diff(int argc, char **argv)
{
    string_list allow_missing = {0};
    struct load_options load = {0};
    int status = run(argc, argv, &load, &allow_missing);

    load_options_free(&load);
    VEC_FREE(&allow_missing);
    return status;
}
