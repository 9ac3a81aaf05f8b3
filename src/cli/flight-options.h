/* The options of sdtkit record that bound a trace, and make it a flight recorder. */
#pragma once

#include <getopt.h>

#include "live/flight.h"

enum {
    OPTION_RING = 0x300,
    OPTION_TRIGGER,
    OPTION_AFTER,
    OPTION_MAX_SIZE,
    OPTION_PAIR,
    OPTION_KEY,
};

// clang-format off
#define FLIGHT_OPTIONS                                                                             \
    {"ring", required_argument, NULL, OPTION_RING},                                                \
    {"trigger", required_argument, NULL, OPTION_TRIGGER},                                          \
    {"after", required_argument, NULL, OPTION_AFTER},                                              \
    {"max-size", required_argument, NULL, OPTION_MAX_SIZE},                                        \
    {"pair", required_argument, NULL, OPTION_PAIR},                                                \
    {"key", required_argument, NULL, OPTION_KEY}
// clang-format on

#define FLIGHT_USAGE                                                                               \
    "  --max-size SIZE        stop recording when the trace is this large: 500M, 2G\n"             \
    "  --ring SIZE            keep the latest events in memory, and write them only at a "         \
    "trigger,\n"                                                                                   \
    "                         at SIGUSR2, at a crash and at the end\n"                             \
    "  --trigger CONDITION    'app:request > 100ms', or a probe's name; implies --ring 8M\n"       \
    "  --after TIME           how long to go on writing after a trigger (default 500ms)\n"         \
    "  --pair BEGIN,END, --key SPAN=ARG\n"                                                         \
    "                         match the spans of a trigger as sdtkit report does with these\n"

/* The options before any is taken. */
#define FLIGHT_DEFAULTS ((struct flight_options){.after = UINT64_MAX})

static inline bool flight_has_option(int option)
{
    return option >= OPTION_RING && option <= OPTION_KEY;
}

/* Prints its own message when it returns false. */
bool flight_take_option(struct flight_options *flight, const char *command, int option,
                        char *value);
/* Fills in the defaults. Returns what is wrong with the options together, or NULL. */
const char *flight_settle(struct flight_options *flight);
void flight_options_free(struct flight_options *flight);
