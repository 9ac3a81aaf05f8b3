/* The main() of a program with subcommands: it runs the one that is named, or prints help. */
#pragma once

#include "cli/cli.h"

struct subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; /* NULL leaves it out of the help */
};

/* Makes an entry of CORE_COMMANDS or TRACING_COMMANDS into a struct subcommand. */
#define OWN_COMMAND(name, summary) {#name, cli_##name, summary},

/* Returns the exit status, which is a failure if standard output could not be written. */
int commands_main(const struct subcommand *commands, size_t count, int argc, char **argv);
