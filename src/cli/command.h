/* The main() of a program that has subcommands. */
#pragma once

#include <stddef.h>

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
};

int commands_main(const struct command *commands, size_t count, int argc, char **argv);
