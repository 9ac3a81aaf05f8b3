/* What the subcommands share. */
#pragma once

#include "base/diagnostic.h"
#include "base/error.h"
#include "cli/command.h"

/* These print to stderr and return EXIT_TROUBLE. `command` is argv[0], such as "sdtkit gen". */
int cli_fail(const struct error *error);
PRINTF_LIKE(2) int cli_usage_error(const char *command, const char *format, ...);
/* For when getopt_long() has already named the fault. */
int cli_try_help(const char *command);

/* Prints the text to stdout and returns EXIT_FINE. */
int cli_help(const char *usage);
/* The index of `value` in `choices`, which end with NULL; or -1, after a usage error. */
int cli_choose(const char *command, const char *option, const char *value,
               const char *const *choices);
