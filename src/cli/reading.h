/* Code that dump, report, export and view share: the common options, and opening the trace. */
#pragma once

#include <getopt.h>

#include "analyse/timeline/pairs.h"
#include "base/file.h"

// clang-format off
#define FILTER_OPTIONS                                                                             \
    {"from", required_argument, NULL, 'F'},    {"to", required_argument, NULL, 'T'},               \
    {"pid", required_argument, NULL, 'P'},     {"tid", required_argument, NULL, 'I'},              \
    {"process", required_argument, NULL, 'N'}, {"event", required_argument, NULL, 'E'},            \
    {"help", no_argument, NULL, 'h'}
#define FORMAT_OPTION {"format", required_argument, NULL, 'f'}
#define PAIR_OPTIONS {"pair", required_argument, NULL, 'p'}, {"key", required_argument, NULL, 'k'}
#define BY_OPTION {"by", required_argument, NULL, 'b'}
// clang-format on

#define FORMAT_USAGE "  --format=FORMAT    text (the default) or json\n"
#define PAIR_USAGE                                                                                 \
    "  --pair=BEGIN,END   also pair these two provider:probe into spans; may be repeated\n"        \
    "  --key=SPAN=ARG     match each end of SPAN to the beginning with the same ARG\n"
#define BY_USAGE "  --by=SPAN=ARG      name each SPAN by this argument, in place of its @label\n"
#define FILTER_USAGE                                                                               \
    "  --from=TIME        only events from this time since the start: 1.5, 20ms, 300us, 40ns\n"    \
    "  --to=TIME          only events up to this time\n"                                           \
    "  --pid=PID,...      only these processes\n"                                                  \
    "  --tid=TID,...      only these threads\n"                                                    \
    "  --process=GLOB     only processes with such a name; may be repeated\n"                      \
    "  --event=GLOB       only events with such a provider:probe; may be repeated\n"

struct reading {
    const char *command;
    bool as_json;
    struct filter filter;
    struct span_options spans;
    struct selection selection;
};

/* The page of `view` holds the same report that `report` prints. */
#define REPORT_SPAN_OPTIONS ((struct span_options){.sums_labels = true, .slowest = 3})

#define AUTO_READING __attribute__((cleanup(reading_free))) struct reading

/* A function here that takes no `error` prints its own message when it returns false. */

/* Handles a common option, or an unknown one. The command handles --help and its own options. */
bool reading_take_option(struct reading *reading, int option, char *value);
/* These take the value of --pair, and of --key or --by, for commands that read no trace. */
bool reading_take_pair(const char *command, char *value, pair_requests *pairs);
bool reading_take_argument(const char *command, const char *option, char *value,
                           argument_requests *requests);
/* Opens the trace, which is the only operand or else DEFAULT_TRACE. */
bool reading_start(struct reading *reading, int operand_count, char **operands);
/* As file_write_private(), but refuses to overwrite one of the trace's own files. */
bool reading_write(const struct reading *reading, const char *path, file_writer *writer,
                   void *context, struct error *error);
/* Prints the trace's warnings, and an error if it is damaged. Returns the exit status. */
int reading_finish(const struct reading *reading);
void reading_free(struct reading *reading);

/* Parses a time such as "1.5" (seconds) or "20ms", to nanoseconds. */
bool parse_time(const char *text, uint64_t *time);
/* Parses decimal digits and returns their end. Returns NULL if there are none, or on overflow. */
const char *parse_decimal(const char *text, uint64_t *number);
