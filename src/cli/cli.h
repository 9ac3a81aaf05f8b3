/* The list of subcommands, and the messages that they all print. */
#pragma once

#include "base/diagnostic.h"
#include "base/error.h"

/* What record writes, and the other commands read, if no trace is named. */
#define DEFAULT_TRACE "sdtkit.trace"

/* The command NAME is run by cli_NAME(), which takes "sdtkit NAME" as argv[0] and returns the exit
 * status. */
#define CORE_COMMANDS(X)                                                                           \
    X(init, "add probes to an autotools project")                                                  \
    X(gen, "write a header, tapset, bpftrace script or reference from probes.d")                   \
    X(list, "list the probes in binaries, trees and packages")                                     \
    X(verify, "fail if shipped probes or tapsets are missing or broken")                           \
    X(diff, "fail if a release removes or changes a probe")

/* These are in sdtkit-tracing. Only libsdtkit runs collect, so the help leaves it out. */
#define TRACING_COMMANDS(X)                                                                        \
    X(cover, "run a command, and fail if a probe never fires")                                     \
    X(record, "write probes' hits and kernel events to a trace")                                   \
    X(top, "show live rates and percentiles of probes")                                            \
    X(dump, "print the events of a trace")                                                         \
    X(report, "say where the time of a trace went")                                                \
    X(view, "show a trace in a web browser")                                                       \
    X(export, "write a trace for Perfetto, a flame graph or a spreadsheet")                        \
    X(collect, NULL)

#define DECLARE_COMMAND(name, summary) int cli_##name(int argc, char **argv);
CORE_COMMANDS(DECLARE_COMMAND)
TRACING_COMMANDS(DECLARE_COMMAND)

/* These print to stderr and return EXIT_TROUBLE. `command` is argv[0], such as "sdtkit gen". */
int cli_fail(const struct error *error);
PRINTF_LIKE(2) int cli_usage_error(const char *command, const char *format, ...);
/* Prints only the hint to see --help, for when getopt_long() has printed the error. */
int cli_try_help(const char *command);

/* Prints the text to stdout and returns EXIT_FINE. */
int cli_help(const char *usage);
/* The index of `value` in `choices`, which end with NULL; or -1, after a usage error. */
int cli_choose(const char *command, const char *option, const char *value,
               const char *const *choices);
