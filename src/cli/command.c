#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/spelling.h"

static void print_usage(const struct subcommand *commands, size_t count, FILE *stream)
{
    fputs("usage: sdtkit COMMAND [ARGUMENT]...\n"
          "\n"
          "Static probes (SystemTap SDT, USDT) for any package.\n"
          "\n",
          stream);
    for (size_t i = 0; i < count; i++)
        if (commands[i].summary)
            fprintf(stream, "  %-8s%s\n", commands[i].name, commands[i].summary);
    fputs("\n"
          "See 'sdtkit COMMAND --help' and sdtkit(1).\n"
          "\n"
          "Examples:\n"
          "  sdtkit init\n"
          "  sdtkit verify --against probes.d *.rpm\n"
          "  sdtkit cover -- make check\n",
          stream);
}

static int refuse(const struct subcommand *commands, size_t count, const char *typed)
{
    AUTO_FREE const char **names = xcalloc(count + 1, sizeof *names);
    AUTO_ERROR error = {0};

    for (size_t i = 0, listed = 0; i < count; i++)
        if (commands[i].summary)
            names[listed++] = commands[i].name;

    const char *meant = spelling_suggest(typed + strspn(typed, "-"), names);
    if (!meant)
        return cli_usage_error("sdtkit", "unknown command '%s'", typed);
    error_set(&error, "sdtkit", "unknown command '%s'", typed);
    error_hint(&error, "did you mean 'sdtkit %s'?", meant);
    return cli_fail(&error);
}

static int run(const struct subcommand *commands, size_t count, int argc, char **argv)
{
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(argv[0], commands[i].name)) {
            AUTO_FREE char *full_name = xasprintf("sdtkit %s", commands[i].name);

            argv[0] = full_name;
            return commands[i].run(argc, argv);
        }
    }
    return refuse(commands, count, argv[0]);
}

static bool asks_for_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

static int dispatch(const struct subcommand *commands, size_t count, int argc, char **argv)
{
    if (argc < 2) {
        print_usage(commands, count, stderr);
        return EXIT_TROUBLE;
    }
    if (!strcmp(argv[1], "--version")) {
        puts(PACKAGE_STRING);
        return EXIT_FINE;
    }
    if (!asks_for_help(argv[1]))
        return run(commands, count, argc - 1, argv + 1);
    if (argc > 2 && !asks_for_help(argv[2]))
        return run(commands, count, 2, (char *[]){argv[2], (char[]){"--help"}, NULL});
    print_usage(commands, count, stdout);
    return EXIT_FINE;
}

int commands_main(const struct subcommand *commands, size_t count, int argc, char **argv)
{
    int status = dispatch(commands, count, argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        AUTO_ERROR error = {0};

        /* cover ignores SIGPIPE, since dying would leave breakpoints in the traced processes. */
        if (errno == EPIPE)
            return 128 + SIGPIPE;
        error_errno(&error, NULL, "write to standard output");
        return cli_fail(&error);
    }
    return status;
}
