#include <string.h>

#include "cli/cli.h"

#pragma weak cli_gen
#pragma weak cli_list
#pragma weak cli_verify
#pragma weak cli_diff

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"init", cli_init, "add probes to an autotools project"},
    {"gen", cli_gen, "write a header, tapset, bpftrace script or reference from probes.d"},
    {"list", cli_list, "list the probes in binaries, trees and packages"},
    {"verify", cli_verify, "fail if shipped probes or tapsets are missing or broken"},
    {"diff", cli_diff, "fail if a release removes or changes a probe"},
};

static void print_usage(FILE *stream)
{
    fputs("usage: sdtkit COMMAND [ARGUMENT]...\n\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].run)
            fprintf(stream, "  %-8s%s\n", commands[i].name, commands[i].summary);
    fputs("\nSee 'sdtkit COMMAND --help' and sdtkit(1).\n", stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_TROUBLE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_usage(stdout);
        return EXIT_FINE;
    }
    if (!strcmp(argv[1], "--version")) {
        puts(PACKAGE_STRING);
        return EXIT_FINE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i].run && !strcmp(argv[1], commands[i].name)) {
            AUTO_FREE char *full_name = xasprintf("sdtkit %s", commands[i].name);

            argv[1] = full_name;
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    return cli_usage_error("sdtkit", "unknown command '%s'", argv[1]);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        AUTO_ERROR error = {0};

        error_errno(&error, NULL, "write to standard output");
        return cli_fail(&error);
    }
    return status;
}
