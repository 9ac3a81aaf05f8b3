/* Code that record and top share: the options that say what to watch, and the final messages. */
#pragma once

#include "cli/watching.h"
#include "record/record.h"

#define RECORDING_LETTERS WATCHING_LETTERS "p:u:"

// clang-format off
#define RECORDING_OPTIONS                                                                          \
    {"duration", required_argument, NULL, 't'},                                                    \
    {"pid", required_argument, NULL, 'p'},                                                         \
    {"skip", required_argument, NULL, 'x'},                                                        \
    {"user", required_argument, NULL, 'u'},                                                        \
    WATCHING_OPTIONS
// clang-format on

#define RECORDING_USAGE                                                                            \
    "  --probes GLOB          record only the probes whose provider:probe matches\n"               \
    "  --skip GLOB            leave out the probes that match\n"                                   \
    "  --against FILE.d       take the names and types of arguments from this provider "           \
    "file\n" WATCHING_USAGE                                                                        \
    "  -p, --pid PID          record a running process and its descendants, until it ends or "     \
    "you\n"                                                                                        \
    "                         interrupt; may be repeated\n"                                        \
    "  -u, --user NAME        run the command as this user; sdtkit itself stays root\n"            \
    "  --duration SECONDS     stop recording after this long\n"

#define RECORDING_DEFAULTS ((struct record_options){.buffer_size = 1 << 20})

/* Handles a common option, or an unknown one. Prints its own message when it returns false. */
bool recording_take_option(struct record_options *options, const char *command, int option,
                           const char *value);
/*
 * Prints the findings, the summary if it is not NULL, and any error. Frees the findings, and
 * returns the exit status, given the command's.
 */
int recording_finish(struct findings *findings, const char *summary, const struct error *error,
                     int status);
void recording_options_free(struct record_options *options);
