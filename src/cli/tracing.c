/* sdtkit-tracing, which sdtkit runs for the commands that --disable-tracing leaves out. */
#include "cli/cli.h"
#include "cli/command.h"

static const struct command commands[] = {
    // clang-format off
    {"dump", cli_dump, "print the events of a trace"},
    {"report", cli_report, "count the events of a trace, and time its paired probes"},
    // clang-format on
};

int main(int argc, char **argv)
{
    return commands_main(commands, sizeof commands / sizeof(struct command), argc, argv);
}
