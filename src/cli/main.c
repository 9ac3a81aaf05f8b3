#include <string.h>
#include <unistd.h>

#include "base/libexec.h"
#include "cli/cli.h"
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

static const struct command commands[] = {
    {"init", cli_init, "add probes to an autotools project"},
    {"gen", cli_gen, "write a header, tapset, bpftrace script or reference from probes.d"},
    {"list", cli_list, "list the probes in binaries, trees and packages"},
    {"verify", cli_verify, "fail if shipped probes or tapsets are missing or broken"},
    {"diff", cli_diff, "fail if a release removes or changes a probe"},
    {"cover", run_tracing, "run a command, and fail if a probe never fires"},
    {"record", run_tracing, "run a command, and write each hit of its probes to a trace"},
    {"dump", run_tracing, "print the events of a trace"},
    {"report", run_tracing, "count and time the events of a trace"},
    {"collect", run_tracing, "write a program's own trace; only libsdtkit runs this"},
};

int main(int argc, char **argv)
{
    return commands_main(commands, COUNT_OF(commands), argc, argv);
}
