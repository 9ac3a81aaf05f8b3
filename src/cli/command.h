/* The subcommands, and the main() of a program that has them. */
#pragma once

#include <stddef.h>

/* Each is run by cli_NAME(), which takes "sdtkit NAME" as argv[0] and returns the exit status. */
#define CORE_COMMANDS(X)                                                                           \
    X(init, "add probes to an autotools project")                                                  \
    X(gen, "write a header, tapset, bpftrace script or reference from probes.d")                   \
    X(list, "list the probes in binaries, trees and packages")                                     \
    X(verify, "fail if shipped probes or tapsets are missing or broken")                           \
    X(diff, "fail if a release removes or changes a probe")

/* These are in sdtkit-tracing. Only libsdtkit runs collect, so it is not listed. */
#define TRACING_COMMANDS(X)                                                                        \
    X(cover, "run a command, and fail if a probe never fires")                                     \
    X(record, "write probes' hits and kernel events to a trace")                                   \
    X(dump, "print the events of a trace")                                                         \
    X(report, "say where the time of a trace went")                                                \
    X(view, "show a trace in a web browser")                                                       \
    X(export, "write a trace as JSON for Perfetto")                                                \
    X(collect, NULL)

#define DECLARE_COMMAND(name, summary) int cli_##name(int argc, char **argv);
CORE_COMMANDS(DECLARE_COMMAND)
TRACING_COMMANDS(DECLARE_COMMAND)

struct subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
};

#define OWN_COMMAND(name, summary) {#name, cli_##name, summary},

int commands_main(const struct subcommand *commands, size_t count, int argc, char **argv);
