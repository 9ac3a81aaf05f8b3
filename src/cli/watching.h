/* The options of the commands that run a program. */
#pragma once

#include <getopt.h>

#include "record/session/watch.h"

#define AUTO_WATCH_OPTIONS __attribute__((cleanup(watch_options_free))) struct watch_options

enum {
    OPTION_AGAINST = 0x200,
    OPTION_AGAINST_WITH,
    OPTION_BREAKPOINTS,
    OPTION_PROBES,
};

/* The + ends the options at the command. */
#define WATCHING_LETTERS "+CD:I:h"

// clang-format off
#define WATCHING_OPTIONS                                                                           \
    {"against", required_argument, NULL, OPTION_AGAINST},                                          \
    {"against-with", required_argument, NULL, OPTION_AGAINST_WITH},                                \
    {"breakpoints", no_argument, NULL, OPTION_BREAKPOINTS},                                        \
    {"help", no_argument, NULL, 'h'},                                                              \
    {"probes", required_argument, NULL, OPTION_PROBES}
// clang-format on

#define WATCHING_USAGE                                                                             \
    "  -C, -I DIR, -D NAME    read provider files as sdtkit gen does\n"                            \
    "  --against-with FILE.d  like --against; the -C, -I and -D that follow are for this file\n"   \
    "  --breakpoints          use only ptrace, which is slower but adds no code to a process\n"

/* For what getopt_long() returned. False if it is not one of these. */
static inline bool watching_take_option(struct watch_options *options, int option,
                                        const char *value)
{
    if (option == OPTION_AGAINST_WITH)
        load_options_start_file(&options->load, value);
    if (option == OPTION_AGAINST || option == OPTION_AGAINST_WITH)
        VEC_PUSH(&options->against, value);
    else if (option == OPTION_PROBES)
        VEC_PUSH(&options->probes, value);
    else if (option == OPTION_BREAKPOINTS)
        options->only_traps = true;
    else
        return load_options_add(&options->load, option, value);
    return true;
}
