#include "cli/command.h"

#include <string.h>

#include "cli/cli.h"

static void print_usage(const struct command *commands, size_t count, FILE *stream)
{
    fputs("usage: sdtkit COMMAND [ARGUMENT]...\n\n", stream);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "  %-8s%s\n", commands[i].name, commands[i].summary);
    fputs("\nSee 'sdtkit COMMAND --help' and sdtkit(1).\n", stream);
}

static int dispatch(const struct command *commands, size_t count, int argc, char **argv)
{
    if (argc < 2) {
        print_usage(commands, count, stderr);
        return EXIT_TROUBLE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_usage(commands, count, stdout);
        return EXIT_FINE;
    }
    if (!strcmp(argv[1], "--version")) {
        puts(PACKAGE_STRING);
        return EXIT_FINE;
    }
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(argv[1], commands[i].name)) {
            AUTO_FREE char *full_name = xasprintf("sdtkit %s", commands[i].name);

            argv[1] = full_name;
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    return cli_usage_error("sdtkit", "unknown command '%s'", argv[1]);
}

int commands_main(const struct command *commands, size_t count, int argc, char **argv)
{
    int status = dispatch(commands, count, argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        AUTO_ERROR error = {0};

        error_errno(&error, NULL, "write to standard output");
        return cli_fail(&error);
    }
    return status;
}
