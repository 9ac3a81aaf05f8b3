#include <getopt.h>
#include <string.h>
#include <unistd.h>

#include "adopt/adopt.h"
#include "adopt/text.h"
#include "cli/cli.h"

static const char usage[] =
    "usage: sdtkit init [OPTION]... [DIR]\n"
    "\n"
    "Adds static probes to the autotools, Meson or CMake project in DIR, or in the current\n"
    "directory.\n"
    "\n"
    "  --target NAME    a program or library, as the build names it; may be repeated\n"
    "  --provider NAME  the first half of the probes' names (default: the package's name)\n"
    "  --build-system autotools|meson|cmake\n"
    "                   which one to edit, if the project has several\n"
    "  --option NAME    upstream's own option for probes, such as dtrace or with-dtrace\n"
    "  --system         use the installed macros, and commit no generated file\n"
    "  --spec           write an RPM spec file if the project has none\n"
    "  --no-spec        leave the project's spec files alone\n"
    "  -C, -I DIR, -D NAME[=VALUE]\n"
    "                   for reading a probes.d that exists, as in sdtkit gen\n"
    "  -n, --dry-run    change nothing, and print a diff for patch -p1\n"
    "\n"
    "Examples:\n"
    "  sdtkit init\n"
    "  sdtkit init --target libshop.la --target shop --spec\n"
    "  sdtkit init --dry-run >probes.patch\n";

static const struct option long_options[] = {
    {"target", required_argument, NULL, 't'},
    {"provider", required_argument, NULL, 'p'},
    {"system", no_argument, NULL, 'y'},
    {"spec", no_argument, NULL, 's'},
    {"no-spec", no_argument, NULL, 'S'},
    {"dry-run", no_argument, NULL, 'n'},
    {"build-system", required_argument, NULL, 'b'},
    {"option", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static int run(const struct adopt_options *options, const char *directory)
{
    struct adopt_outcome outcome = {0};
    AUTO_ERROR error = {0};
    bool ok = (chdir(directory) == 0 || error_errno(&error, directory, "enter")) &&
              adopt(options, &outcome, &error);

    if (ok)
        fputs(buf_text(&outcome.report), stdout);
    else
        cli_fail(&error);
    fflush(stdout);
    fputs(buf_text(&outcome.advice), stderr);
    buf_free(&outcome.report);
    buf_free(&outcome.advice);
    return ok ? EXIT_FINE : EXIT_TROUBLE;
}

static int parse_and_run(int argc, char **argv, struct adopt_options *options, struct arena *arena)
{
    for (int option; (option = getopt_long(argc, argv, "CD:I:hn", long_options, NULL)) != -1;) {
        switch (option) {
        case 't':
            VEC_PUSH(&options->targets, optarg);
            break;
        case 'p':
            if (!text_matches(optarg, "^[A-Za-z_][A-Za-z0-9_]*$"))
                return cli_usage_error(argv[0], "the provider '%s' is not a C identifier", optarg);
            options->provider = optarg;
            break;
        case 'b':
            options->build_system = build_system_named(optarg);
            if (!options->build_system)
                return cli_usage_error(
                    argv[0], "--build-system takes autotools, meson or cmake, not '%s'", optarg);
            break;
        case 'o':
            /* The name is written into a spec file, from where it reaches a shell. */
            if (!text_matches(optarg, "^[A-Za-z0-9_=:-]+$"))
                return cli_usage_error(argv[0], "--option takes only letters, digits and _=:-");
            options->own_option = optarg;
            break;
        case 'C':
            VEC_PUSH(&options->gen_flags, "-C");
            break;
        case 'D':
        case 'I':
            /* The flag is written into configure.ac, from where it reaches a shell. */
            if (!text_matches(optarg, "^[A-Za-z0-9_.+/=-]+$"))
                return cli_usage_error(argv[0], "-%c takes only letters, digits and _.+/=-",
                                       option);
            VEC_PUSH(&options->gen_flags, arena_printf(arena, "-%c%s", option, optarg));
            break;
        case 's':
        case 'S':
            options->spec = option == 's' ? SPEC_CREATE : SPEC_SKIP;
            break;
        case 'y':
            options->is_system = true;
            break;
        case 'n':
            options->dry_run = true;
            break;
        case 'h':
            return cli_help(usage);
        default:
            return cli_try_help(argv[0]);
        }
    }
    if (argc - optind > 1)
        return cli_usage_error(argv[0], "it takes one directory, but got %d", argc - optind);
    return run(options, optind < argc ? argv[optind] : ".");
}

int cli_init(int argc, char **argv)
{
    struct adopt_options options = {0};
    struct arena arena = {0};
    int status = parse_and_run(argc, argv, &options, &arena);

    VEC_FREE(&options.targets);
    VEC_FREE(&options.gen_flags);
    arena_free(&arena);
    return status;
}
