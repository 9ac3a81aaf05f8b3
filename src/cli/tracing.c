/* sdtkit-tracing, which sdtkit runs for the commands that --disable-tracing leaves out. */
#include <errno.h>

#include "cli/cli.h"
#include "cli/command.h"

static const struct subcommand commands[] = {TRACING_COMMANDS(OWN_COMMAND)};

int main(int argc, char **argv)
{
    program_invocation_short_name = (char *)"sdtkit";
    return commands_main(commands, COUNT_OF(commands), argc, argv);
}
