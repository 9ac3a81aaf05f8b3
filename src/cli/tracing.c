/* sdtkit-tracing, which sdtkit runs for the commands that --disable-tracing leaves out. */
#include "cli/cli.h"
#include "cli/command.h"

static const struct command commands[] = {
    {"cover", cli_cover, "run a command, and fail if a probe never fires"},
    {"record", cli_record, "run a command, and write each hit of its probes to a trace"},
    {"dump", cli_dump, "print the events of a trace"},
    {"report", cli_report, "count the events of a trace, and time its paired probes"},
    {"collect", cli_collect, "write a program's own trace; only libsdtkit runs this"},
};

int main(int argc, char **argv)
{
    return commands_main(commands, COUNT_OF(commands), argc, argv);
}
