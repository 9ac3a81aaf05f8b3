#include "cli/cli.h"
#include "cli/reporting.h"
#include "verify/rules.h"
#include "verify/verify.h"

static const char usage[] =
    "usage: sdtkit verify [OPTION]... [PATH]...\n"
    "\n"
    "Fails if probes or tapsets are missing or broken. A PATH is an ELF file, a static archive, a\n"
    "directory, an RPM, a deb or a tarball; together they are checked as one installation.\n"
    "\n"
    "  --against FILE.d       require the probes that this provider file declares\n"
    "  --against-with FILE.d  the same; the -C, -I and -D that follow are for this file alone\n"
    "  -C, -I DIR, -D NAME    read provider files as sdtkit gen does\n"
    "  --allow-missing GLOB   let probes whose provider:probe matches be absent\n"
    "  --baseline OLD         also fail if a probe of OLD is gone or changed, as sdtkit diff does\n"
    "  --root DIR             add a staged install (DESTDIR, %{buildroot})\n"
    "  --tapset FILE.stp      check this tapset too\n"
    "  --script FILE.bt       check this bpftrace script too\n"
    "  --exclude GLOB         leave out the files whose paths match\n"
    "  --none                 require that there is no probe and no tapset\n"
    "  --ignore RULE          leave out the findings of a rule\n"
    "  --list-rules           print the rules\n" REPORTING_USAGE "\n"
    "Exit status: 0 passed, 1 a fault was found, 2 an input could not be read.\n"
    "\n"
    "Examples:\n"
    "  sdtkit verify --strict --against probes.d RPMS/x86_64/*.rpm\n"
    "  sdtkit verify --root \"$DESTDIR\" --report junit:probes.xml\n"
    "  sdtkit verify --none RPMS/x86_64/*.rpm\n";

/* The rules of diff apply with --baseline. */
static bool is_rule(const char *name)
{
    return rules_have(verify_rules, RULE_COUNT, name) ||
           rules_have(diff_rules, DIFF_RULE_COUNT, name);
}

static int run(int argc, char **argv, struct verify_options *options)
{
    static const struct option long_options[] = {
        {"against", required_argument, NULL, 'a'},
        {"against-with", required_argument, NULL, 'w'},
        {"allow-missing", required_argument, NULL, 'm'},
        {"baseline", required_argument, NULL, 'b'},
        {"exclude", required_argument, NULL, 'x'},
        {"help", no_argument, NULL, 'h'},
        {"ignore", required_argument, NULL, 'i'},
        {"list-rules", no_argument, NULL, 'l'},
        {"none", no_argument, NULL, 'n'},
        {"root", required_argument, NULL, 'r'},
        {"script", required_argument, NULL, 's'},
        {"tapset", required_argument, NULL, 't'},
        REPORTING_OPTIONS,
        {0},
    };
    AUTO_REPORTING reporting = {.findings.command = argv[0]};
    string_list *const lists[] = {
        ['a'] = &options->against,  ['m'] = &options->allow_missing,     ['r'] = &options->roots,
        ['s'] = &options->scripts,  ['t'] = &options->tapsets,           ['w'] = &options->against,
        ['x'] = &options->excluded, ['i'] = &reporting.findings.ignored,
    };

    for (int option; (option = getopt_long(argc, argv, "CD:I:h", long_options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option == 'l')
            return reporting_list_rules(verify_rules, RULE_COUNT);
        if (load_options_add(&options->load, option, optarg))
            continue;
        if (option == 'w')
            load_options_start_file(&options->load, optarg);
        if (option == 'n')
            options->none = true;
        else if (option == 'b')
            options->baseline = optarg;
        else if ((size_t)option < COUNT_OF(lists) && lists[option])
            VEC_PUSH(lists[option], optarg);
        else if (!reporting_take_option(&reporting, option, optarg))
            return EXIT_TROUBLE;
    }
    while (optind < argc)
        VEC_PUSH(&options->paths, argv[optind++]);
    VEC_EACH (name, &reporting.findings.ignored)
        if (!is_rule(*name))
            return cli_usage_error(argv[0], "--list-rules has no rule '%s'", *name);
    if (!options->paths.count && !options->roots.count)
        return cli_usage_error(argv[0], "name a binary, a directory or a package, or give --root");
    if (!reporting_spares(&reporting, &options->paths) ||
        !reporting_spares(&reporting, &options->against) ||
        !reporting_spares(&reporting, &options->scripts) ||
        !reporting_spares(&reporting, &options->tapsets))
        return EXIT_TROUBLE;
    if (options->baseline &&
        !reporting_spares(&reporting, &(string_list){.items = &options->baseline, .count = 1}))
        return EXIT_TROUBLE;

    verify(options, &reporting.findings);
    return reporting_finish(&reporting);
}

int cli_verify(int argc, char **argv)
{
    struct verify_options options = {0};
    int status = run(argc, argv, &options);

    verify_options_free(&options);
    return status;
}
