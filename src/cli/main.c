#include <string.h>
#include <unistd.h>

#include "base/libexec.h"
#include "cli/command.h"

/* The tracing commands are a program of their own, which may be in a package of its own. */
static int run_tracing(int argc, char **argv)
{
    AUTO_ERROR error = {0};
    AUTO_FREE char *program = libexec_find("sdtkit-tracing");
    AUTO_FREE char **arguments = xcalloc(argc + 2, sizeof *arguments);

    if (!program) {
        error_set(&error, argv[0], "the tracing commands are not installed");
        error_hint(&error, "install sdtkit-tracing, or build sdtkit without --disable-tracing");
        return cli_fail(&error);
    }
    memcpy(arguments + 1, argv, argc * sizeof *argv);
    arguments[0] = program;
    arguments[1] = strchr(argv[0], ' ') + 1;
    execv(program, arguments);
    error_errno(&error, program, "run");
    return cli_fail(&error);
}

#define ELSEWHERE(name, summary) {#name, run_tracing, summary},
static const struct subcommand commands[] = {CORE_COMMANDS(OWN_COMMAND)
                                                 TRACING_COMMANDS(ELSEWHERE)};

int main(int argc, char **argv)
{
    return commands_main(commands, COUNT_OF(commands), argc, argv);
}
